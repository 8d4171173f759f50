/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>

#include "output/csv.h"
#include "run/print.h"
#include "util/terminal.h"

static void write_headings(struct csv *csv, bool repeated)
{
	csv_number(csv, "key,total,unit,scale,estimated,elapsed_ns,exit_status");
	for (size_t i = TIME_USER; i < RUN_TIMES; i++)
		csv_text(csv, "%s", run_time_names[i]);
	csv_number(csv, "behind,behind_name,behind_ns,disturbed,interrupted");
	if (repeated)
		csv_number(csv, "run,mean,spread");
	csv_end_row(csv);
}

static void write_whole(struct csv *csv, double value)
{
	if (isnan(value))
		csv_text(csv, "%s", "");
	else
		csv_number(csv, "%.0f", value);
}

static void write_total(struct csv *csv, const struct cgperf_event *event,
			const struct run_total *total)
{
	csv_text(csv, "%s", cgperf_event_key(event));
	if (total->missing)
		csv_text(csv, "%s", "");
	else
		csv_number(csv, "%" PRIu64, total->count);
	csv_text(csv, "%s", cgperf_event_unit(event));
	csv_number(csv, "%.17g", cgperf_event_scale(event));
	csv_number(csv, "%d", total->estimated);
}

static void write_run(struct csv *csv, const struct outcome *run)
{
	const struct run_holder *neighbour = outcome_worst_neighbour(run);
	enum disturbance disturbance = outcome_disturbance(run);

	write_whole(csv, run->ns[TIME_ELAPSED]);
	csv_number(csv, "%d", run->exit_status);
	for (size_t i = TIME_USER; i < RUN_TIMES; i++)
		write_whole(csv, run->ns[i]);
	csv_text(csv, "%s", neighbour ? neighbour->behind : "");
	csv_text(csv, "%s", neighbour ? neighbour->name : "");
	write_whole(csv, neighbour ? neighbour->ns : NAN);
	write_whole(csv, disturbance == MAYBE_DISTURBED ? NAN : disturbance == DISTURBED);
	csv_number(csv, "%d", run->interrupted);
}

/* If -e names only times, there is no event, and the run still has its line. */
static void write_line(struct csv *csv, const struct run_report *report, size_t run, size_t event)
{
	const struct run_series *series = report->series;
	bool has_event = event < report->events->count;

	if (has_event)
		write_total(csv, report->events->items[event], &series->runs[run].totals[event]);
	else
		csv_number(csv, ",,,,");
	write_run(csv, &series->runs[run]);
	if (report->repeat) {
		csv_number(csv, "%zu", run + 1);
		csv_real(csv, has_event ? series->events[event].mean : NAN);
		csv_real(csv, has_event ? series->events[event].spread : NAN);
	}
	csv_end_row(csv);
}

int run_print_csv(const struct run_report *report, FILE *out)
{
	struct csv csv = { .out = out };

	write_headings(&csv, report->repeat);
	for (size_t run = 0; run < report->series->count; run++)
		for (size_t i = 0; i < MAX(report->events->count, 1); i++)
			write_line(&csv, report, run, i);
	return csv.out_of_memory ? complain_no_memory() : 0;
}
