/* SPDX-License-Identifier: MIT */
/* What `run` says at the end. */
#pragma once

#include "run/event-choice.h"
#include "run/outcome.h"

struct run_report {
	const struct run_events *events;
	const struct run_series *series; /* finished */
	uint64_t repeat;		 /* 0 without -r */
	const char *why_private;	 /* NULL if the running daemon counted */
};

/* What heads the report: the mean, or without -r the one run. */
static inline const struct outcome *run_report_main(const struct run_report *report)
{
	return report->repeat ? &report->series->mean : report->series->runs;
}

/* Each complains if it fails. */
int run_print_table(const struct run_report *report, FILE *out);
int run_print_json(const struct run_report *report, FILE *out);
int run_print_csv(const struct run_report *report, FILE *out);
