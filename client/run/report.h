/* SPDX-License-Identifier: MIT */
/* What `run` says at the end. */
#pragma once

#include "options/options.h"
#include "run/run-counts.h"

struct report {
	const struct run_counts *counts;
	uint64_t elapsed_ns;
	int exit_status;
	size_t left_running;
};

/* In the form that the options ask for. Complains if it fails. */
int report_print(const struct report *report, const struct options *options, FILE *out);
