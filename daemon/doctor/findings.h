/* SPDX-License-Identifier: MIT */
/* What the facts about a host mean for the daemon. No I/O. */
#pragma once

#include "doctor/facts.h"

#define FINDINGS_MAX 32

enum severity {
	FINDING_OK,
	FINDING_WARN, /* the daemon would run, and give something up */
	FINDING_FAIL, /* it would not run */
};

struct finding {
	const char *check;
	enum severity severity;
	struct error message;
	const char *cure; /* NULL if all is well */
};

struct diagnosis {
	struct finding findings[FINDINGS_MAX];
	size_t count;
	const char *engine; /* that would count; NULL if the daemon could not run */
};

void doctor_diagnose(const struct doctor_facts *facts, const struct config *config,
		     struct diagnosis *diagnosis);
