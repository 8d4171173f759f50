/* SPDX-License-Identifier: MIT */
#include "run/report.h"

#include <inttypes.h>
#include <jansson.h>

#include "output/csv.h"
#include "output/table.h"
#include "util/terminal.h"

static int add_total(json_t *totals, json_t *estimated, const struct run_total *total)
{
	const char *key = cgperf_event_key(total->event);

	if (total->estimated && json_array_append_new(estimated, json_string(key)) < 0)
		return -ENOMEM;
	return json_object_set_new(
		totals, key, total->missing ? json_null() : json_integer((json_int_t)total->count));
}

static int print_as_json(const struct report *report, FILE *out)
{
	json_auto_t *totals = json_object(), *estimated = json_array(), *root = NULL;
	auto_free char *text = NULL;
	struct run_total total;

	for (size_t i = 0; run_counts_read(report->counts, i, &total); i++)
		if (add_total(totals, estimated, &total) < 0)
			return complain_no_memory();
	root = json_pack("{sO sI si sO sI ss}", "total", totals, "elapsed_ns",
			 (json_int_t)report->elapsed_ns, "exit_status", report->exit_status,
			 "estimated", estimated, "left_running", (json_int_t)report->left_running,
			 "cgroup", report->counts->path);
	text = root ? json_dumps(root, JSON_COMPACT) : NULL;
	if (!text)
		return complain_no_memory();
	print_json(out, text);
	return 0;
}

static int print_as_csv(const struct report *report, FILE *out)
{
	struct csv csv = { .out = out };
	struct run_total total;

	fputs("key,total,unit,scale,estimated,elapsed_ns,exit_status\n", out);
	for (size_t i = 0; run_counts_read(report->counts, i, &total); i++) {
		csv_text(&csv, "%s", cgperf_event_key(total.event));
		if (total.missing)
			csv_text(&csv, "%s", "");
		else
			csv_number(&csv, "%" PRIu64, total.count);
		csv_text(&csv, "%s", cgperf_event_unit(total.event));
		csv_number(&csv, "%.17g", cgperf_event_scale(total.event));
		csv_number(&csv, "%d", total.estimated);
		csv_number(&csv, "%" PRIu64, report->elapsed_ns);
		csv_number(&csv, "%d", report->exit_status);
		csv_end_row(&csv);
	}
	return csv.out_of_memory ? complain_no_memory() : 0;
}

/* 0 if it was not counted. */
static double count_of(const struct run_counts *counts, const char *key)
{
	struct run_total total;

	for (size_t i = 0; run_counts_read(counts, i, &total); i++)
		if (streq(cgperf_event_key(total.event), key) && !total.missing)
			return (double)total.count;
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

static void add_remark(struct table *table, const struct report *report,
		       const struct run_total *total)
{
	const char *key = cgperf_event_key(total->event);
	double cycles = count_of(report->counts, "cycles"), count = (double)total->count;
	char amount[CELL_SIZE], ratio[NUMBER_SIZE];

	if (total->missing)
		table_cell(table, LEFT, "%s", total->missing);
	else if (streq(key, "cpu_clock"))
		table_cell(table, LEFT, "%s, %s CPUs", format_ns(count, amount),
			   format_real(count / (double)report->elapsed_ns, ratio));
	else if (streq(key, "instructions") && cycles > 0)
		table_cell(table, LEFT, "%s per cycle", format_real(count / cycles, ratio));
	else if (describe_wait(key) && streq(cgperf_event_unit(total->event), "ns"))
		table_cell(table, LEFT, "%s %s", count > 0 ? format_ns(count, amount) : "never",
			   describe_wait(key));
	else if (*cgperf_event_unit(total->event))
		table_cell(table, LEFT, "%s", event_format(total->event, total->count, amount));
}

static int print_as_table(const struct report *report, FILE *out)
{
	auto_table struct table table = { 0 };
	char text[NUMBER_SIZE];
	struct run_total total;
	int r;

	for (size_t i = 0; run_counts_read(report->counts, i, &total); i++) {
		table_cell(&table, RIGHT, "  %s%s", total.estimated ? "~" : "",
			   total.missing ? "-" : format_grouped(total.count, text));
		table_cell(&table, LEFT, "%s", cgperf_event_name(total.event));
		add_remark(&table, report, &total);
		table_end_row(&table);
	}
	print_line(out, "Exit status %d after %s", report->exit_status,
		   format_ns((double)report->elapsed_ns, text));
	r = table_print(&table, out);
	if (report->left_running)
		print_line(out,
			   "Left running, and counted only so far: %zu (--wait waits for them)",
			   report->left_running);
	return r;
}

int report_print(const struct report *report, const struct options *options, FILE *out)
{
	int r;

	if (options->value[FLAG_JSON])
		r = print_as_json(report, out);
	else if (options->value[FLAG_CSV])
		r = print_as_csv(report, out);
	else
		r = print_as_table(report, out);
	return r < 0 ? r : flush_output(out);
}
