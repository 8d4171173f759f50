/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>

#include "output/table.h"
#include "run/print.h"
#include "util/terminal.h"

#define HOLDERS_SHOWN_MAX 5
#define RUNS_SHOWN_MAX 10

/* "± 1.25%", or "" if there is no spread. */
static const char *format_spread(struct run_figure figure, char text[CELL_SIZE])
{
	char percent[NUMBER_SIZE];

	*text = '\0';
	if (!isnan(figure.spread) && figure.mean > 0)
		snprintf(text, CELL_SIZE, "%s %s%%", locale_is_utf8() ? "±" : "+-",
			 format_real(100 * figure.spread / figure.mean, percent));
	return text;
}

/* "22.3ms", with any spread. */
static const char *format_run_time(const struct run_report *report, enum run_time time,
				   char text[2 * CELL_SIZE])
{
	char mean[NUMBER_SIZE], spread[CELL_SIZE];

	format_spread(report->series->times[time], spread);
	snprintf(text, 2 * CELL_SIZE, "%s%s%s", format_ns(report->series->times[time].mean, mean),
		 *spread ? " " : "", spread);
	return text;
}

/* 0 if it was not counted. */
static double count_of(const struct run_report *report, const char *key)
{
	for (size_t i = 0; i < report->events->count; i++)
		if (streq(cgperf_event_key(report->events->items[i]), key))
			return fmax(report->series->events[i].mean, 0);
	return 0;
}

/* What the tasks were doing for that time, or NULL if the event is not a wait. */
static const char *describe_wait(const char *key)
{
	static const char *const waits[][2] = {
		{ "cpu_wait", "waiting for a CPU" },
		{ "cpu_throttled", "held back by a CPU limit" },
		{ "io_wait", "blocked on I/O" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
		if (streq(key, waits[i][0]))
			return waits[i][1];
	return NULL;
}

static void add_remark(struct table *table, const struct run_report *report,
		       const struct cgperf_event *event, const struct run_total *total)
{
	const char *key = cgperf_event_key(event);
	double cycles = count_of(report, "cycles"), count = (double)total->count;
	char amount[CELL_SIZE], ratio[NUMBER_SIZE];

	if (total->missing)
		table_cell(table, PROSE, "%s", total->missing);
	else if (streq(key, "cpu_clock") || streq(key, "task_clock"))
		table_cell(table, PROSE, "%s, %s CPUs", format_ns(count, amount),
			   format_real(count / report->series->times[TIME_ELAPSED].mean, ratio));
	else if (streq(key, "instructions") && cycles > 0)
		table_cell(table, PROSE, "%s per cycle", format_real(count / cycles, ratio));
	else if (describe_wait(key) && streq(cgperf_event_unit(event), "ns"))
		table_cell(table, PROSE, "%s %s", count > 0 ? format_ns(count, amount) : "never",
			   describe_wait(key));
	else if (*cgperf_event_unit(event))
		table_cell(table, PROSE, "%s", event_format(event, total->count, amount));
}

static int print_events(const struct run_report *report, FILE *out)
{
	auto_table struct table table = { 0 };
	char text[CELL_SIZE];

	for (size_t i = 0; i < report->events->count; i++) {
		const struct run_total *total = &run_report_main(report)->totals[i];

		table_cell(&table, RIGHT, "  %s%s", total->estimated ? "~" : "",
			   total->missing ? "-" : format_grouped(total->count, text));
		table_cell(&table, LEFT, "%s", cgperf_event_name(report->events->items[i]));
		if (report->series->averaged > 1)
			table_cell(&table, LEFT, "%s",
				   format_spread(report->series->events[i], text));
		add_remark(&table, report, report->events->items[i], total);
		table_end_row(&table);
	}
	return table_print(&table, out);
}

static const char *describe_holder(const struct run_holder *holder)
{
	static const char *const words[][2] = {
		{ "itself", "its own tasks" },
		{ "idle", "nobody: an idle CPU was waking" },
		{ "other", "cgroups that each took little" },
		{ "unknown", "someone outside the daemon's tree, or no longer known" },
		{ "/", "/ (the root cgroup, which has the kernel's threads)" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (streq(holder->name, words[i][0]) && streq(holder->behind, words[i][0]))
			return words[i][1];
	return holder->name;
}

static void add_wait(struct table *table, double ns, const char *before, const char *who)
{
	char text[NUMBER_SIZE];

	if (ns <= 0)
		return;
	table_cell(table, RIGHT, "  %s", format_ns(ns, text));
	table_cell(table, PROSE, "%s%s", before, who);
	table_end_row(table);
}

static int print_holders(const struct outcome *outcome, FILE *out)
{
	auto_table struct table table = { 0 };
	double rest_ns = 0;

	for (size_t i = 0; i < outcome->holders.count; i++) {
		const struct run_holder *holder = &outcome->holders.items[i];

		if (i < HOLDERS_SHOWN_MAX)
			add_wait(&table, holder->ns, "behind ", describe_holder(holder));
		else
			rest_ns += holder->ns;
	}
	add_wait(&table, rest_ns, "behind ", "others");
	add_wait(&table, outcome->ns[TIME_UNRECORDED], "",
		 "not on record: the daemon no longer had whom it waited behind");
	return table_print(&table, out);
}

static int print_times(const struct run_report *report, FILE *out)
{
	const struct outcome *outcome = run_report_main(report);
	char text[2 * CELL_SIZE], more[2 * CELL_SIZE];

	print_line(out, "Ran for %s in user mode, and %s in the kernel",
		   format_run_time(report, TIME_USER, text),
		   format_run_time(report, TIME_SYSTEM, more));
	if (outcome->ns[TIME_BLOCKED] > 0)
		print_line(out, "Blocked on I/O for %s",
			   format_run_time(report, TIME_BLOCKED, text));
	if (outcome->ns[TIME_THROTTLED] > 0)
		print_line(out, "Held back by a CPU limit for %s",
			   format_run_time(report, TIME_THROTTLED, text));
	if (outcome->why_no_waits) {
		print_line(out, "Waits were not measured (cpu-wait: %s)", outcome->why_no_waits);
		return 0;
	}
	if (isnan(outcome->ns[TIME_THROTTLED]))
		print_line(out, "Time under a CPU limit was not measured");
	if (isnan(outcome->ns[TIME_BLOCKED]))
		print_line(out, "Time blocked on I/O was not measured");
	print_line(out, "Waited %s for a CPU", format_run_time(report, TIME_WAITED, text));
	return print_holders(outcome, out);
}

/* Throttling may be all of it. */
static void print_disturbance(const char *subject, const struct outcome *run, FILE *out)
{
	const struct run_holder *neighbour = outcome_worst_neighbour(run);
	double lost_ns = outcome_lost_ns(run);
	char lost[NUMBER_SIZE], elapsed[NUMBER_SIZE];
	const char *cause = "others";

	if (run->ns[TIME_THROTTLED] > lost_ns / 2)
		cause = "a CPU limit";
	else if (neighbour && neighbour->ns > lost_ns / 2)
		cause = streq(neighbour->behind, "/") ? "the root cgroup" : neighbour->name;
	print_line(out, "%s: in %s it lost %s, mostly to %s", subject,
		   format_ns(run->ns[TIME_ELAPSED], elapsed), format_ns(lost_ns, lost), cause);
}

static void print_disturbed_runs(const struct run_series *series, FILE *out)
{
	size_t disturbed = 0;

	for (size_t i = 0; i < series->averaged; i++) {
		char subject[CELL_SIZE];

		snprintf(subject, sizeof(subject), "Run %zu was disturbed", i + 1);
		if (outcome_disturbance(&series->runs[i]) == DISTURBED &&
		    ++disturbed <= RUNS_SHOWN_MAX)
			print_disturbance(subject, &series->runs[i], out);
	}
	if (disturbed > RUNS_SHOWN_MAX)
		print_line(out, "So were %zu more; --json and --csv have every run",
			   disturbed - RUNS_SHOWN_MAX);
	if (series->disturbance == UNDISTURBED)
		print_line(out, "No run was disturbed");
}

static void print_endings(const struct run_report *report, FILE *out)
{
	const struct run_series *series = report->series;
	size_t whole = series->count - series->mean.interrupted, failed = 0, first = 0;

	for (size_t i = 0; i < whole; i++)
		if (series->runs[i].exit_status != 0 && failed++ == 0)
			first = i;
	if (failed)
		print_line(out, "Failed, and in the mean all the same: %zu of %zu, from run %zu on",
			   failed, whole, first + 1);
	if (whole < report->repeat)
		print_line(out, "Stopped after %zu of %" PRIu64 " runs%s", whole, report->repeat,
			   whole == series->count ? ""
			   : whole		  ? "; the one that was interrupted is left out"
						  : "; this is the first, as far as it got");
}

int run_print_table(const struct run_report *report, FILE *out)
{
	const struct outcome *outcome = run_report_main(report);
	char elapsed[2 * CELL_SIZE], runs[CELL_SIZE] = "";
	int r;

	if (report->series->averaged > 1)
		snprintf(runs, sizeof(runs), " (the mean of %zu runs)", report->series->averaged);
	print_line(out, "Exit status %d after %s%s", outcome->exit_status,
		   format_run_time(report, TIME_ELAPSED, elapsed), runs);
	r = print_events(report, out) ?: print_times(report, out);
	if (report->repeat) {
		print_disturbed_runs(report->series, out);
		print_endings(report, out);
	} else if (report->series->disturbance == DISTURBED) {
		print_disturbance("Disturbed", outcome, out);
	}
	if (outcome->left_running)
		print_line(out,
			   "Left running, and counted only so far: %zu (--wait waits for them)",
			   outcome->left_running);
	if (report->why_private)
		print_line(out, "Counted by a private cgperfd: %s", report->why_private);
	return r;
}
