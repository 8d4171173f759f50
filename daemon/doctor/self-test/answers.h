/* SPDX-License-Identifier: MIT */
/* The workloads, and what must be counted of each. */
#pragma once

#include <jansson.h>

#include "doctor/self-test/workers.h"

/* The trial must count these, with the scratch cgroup as its root, and have had no interval. */
#define ANSWER_EVENTS                                                                          \
	"cpu-clock,page-faults,context-switches,cpu-wait,cpu-throttled,cycles,instructions:u," \
	"branches:u"

/* Runs them on each of `cpus`, and appends an object to `tests` for each answer. */
int check_answers(const struct trial *trial, const struct scratch *scratch,
		  const struct cpu_list *cpus, json_t *tests, struct error *error);
