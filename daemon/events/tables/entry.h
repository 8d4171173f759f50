/* SPDX-License-Identifier: MIT */
/* One object of perf's JSON, turned into the terms that a PMU's format takes. */
#pragma once

#include <jansson.h>

#include "common/error.h"

struct table_entry {
	char pmu[128]; /* a name, family or glob; empty for the cores' own */
	char terms[512];
	double scale;
	char unit[32];
	const char *description; /* borrowed from the object, or NULL */
	struct error problem;	 /* why the terms cannot be used; empty if they can */
};

void table_entry_read(const char *name, json_t *object, struct table_entry *entry);

/*
 * Whatever a table says, perf opens the events of Intel's fixed counters so that a general counter
 * will do too. 0 for any other name.
 */
uint64_t fixed_counter_config(const char *name);
