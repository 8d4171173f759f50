/* SPDX-License-Identifier: MIT */
/* What the checks behind findings.h have in common. */
#pragma once

#include "doctor/findings.h"

struct exam {
	const struct doctor_facts *facts;
	const struct config *config;
	struct diagnosis *diagnosis;
	const char *check; /* that the next finding belongs to */
};

/* `cure` is a literal. */
void exam_report(struct exam *exam, enum severity severity, const char *cure, const char *format,
		 ...) PRINTF(4, 5);

#define ok(exam, ...) exam_report((exam), FINDING_OK, NULL, __VA_ARGS__)
#define warn(exam, cure, ...) exam_report((exam), FINDING_WARN, (cure), __VA_ARGS__)
#define fail(exam, cure, ...) exam_report((exam), FINDING_FAIL, (cure), __VA_ARGS__)

/* In findings-hardware.c. One that does not apply to the host reports nothing. */
void check_pmu(struct exam *exam, const struct doctor_facts *facts);
void check_pmu_counts(struct exam *exam, const struct doctor_facts *facts);
void check_counters(struct exam *exam, const struct doctor_facts *facts);
void check_nmi_watchdog(struct exam *exam, const struct doctor_facts *facts);
void check_reads(struct exam *exam, const struct doctor_facts *facts);
void check_overhead(struct exam *exam, const struct doctor_facts *facts);
void check_mediated_pmu(struct exam *exam, const struct doctor_facts *facts);
void check_isolated_cpus(struct exam *exam, const struct doctor_facts *facts);
void check_realtime(struct exam *exam, const struct doctor_facts *facts);
