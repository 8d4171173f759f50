/* SPDX-License-Identifier: MIT */
#include "run/report.h"

#include <inttypes.h>
#include <jansson.h>

#include "output/csv.h"
#include "output/table.h"
#include "output/text.h"

static int add_reading(json_t *total, json_t *estimated, const struct reading *reading)
{
	const char *key = cgperf_event_key(reading->event);

	if (reading->estimated && json_array_append_new(estimated, json_string(key)) < 0)
		return -ENOMEM;
	return json_object_set_new(total, key,
				   reading->missing ? json_null()
						    : json_integer((json_int_t)reading->count));
}

static int print_as_json(const struct report *report, FILE *out)
{
	json_auto_t *total = json_object(), *estimated = json_array(), *root = NULL;
	auto_free char *text = NULL;
	struct reading reading;

	for (size_t i = 0; meter_read(report->meter, i, &reading); i++)
		if (add_reading(total, estimated, &reading) < 0)
			return complain_no_memory();
	root = json_pack("{sO sI si sO sI ss}", "total", total, "elapsed_ns",
			 (json_int_t)report->elapsed_ns, "exit_status", report->exit_status,
			 "estimated", estimated, "left_running", (json_int_t)report->left_running,
			 "cgroup", report->meter->path);
	text = root ? json_dumps(root, JSON_COMPACT) : NULL;
	if (!text)
		return complain_no_memory();
	print_json(out, text);
	return 0;
}

static int print_as_csv(const struct report *report, FILE *out)
{
	struct csv csv = { .out = out };
	struct reading reading;

	fputs("key,total,unit,scale,estimated,elapsed_ns,exit_status\n", out);
	for (size_t i = 0; meter_read(report->meter, i, &reading); i++) {
		csv_text(&csv, "%s", cgperf_event_key(reading.event));
		if (reading.missing)
			csv_text(&csv, "%s", "");
		else
			csv_number(&csv, "%" PRIu64, reading.count);
		csv_text(&csv, "%s", cgperf_event_unit(reading.event));
		csv_number(&csv, "%.17g", cgperf_event_scale(reading.event));
		csv_number(&csv, "%d", reading.estimated);
		csv_number(&csv, "%" PRIu64, report->elapsed_ns);
		csv_number(&csv, "%d", report->exit_status);
		csv_end_row(&csv);
	}
	return csv.out_of_memory ? complain_no_memory() : 0;
}

/* 0 if it was not counted. */
static double count_of(const struct meter *meter, const char *key)
{
	struct reading reading;

	for (size_t i = 0; meter_read(meter, i, &reading); i++)
		if (streq(cgperf_event_key(reading.event), key) && !reading.missing)
			return (double)reading.count;
	return 0;
}

static void add_remark(struct table *table, const struct report *report,
		       const struct reading *reading)
{
	const char *key = cgperf_event_key(reading->event);
	double cycles = count_of(report->meter, "cycles"), count = (double)reading->count;
	char amount[CELL_SIZE], ratio[NUMBER_SIZE];

	if (reading->missing)
		table_cell(table, LEFT, "%s", reading->missing);
	else if (streq(key, "cpu_clock"))
		table_cell(table, LEFT, "%s, %s CPUs", format_ns(count, amount),
			   format_real(count / (double)report->elapsed_ns, ratio));
	else if (streq(key, "instructions") && cycles > 0)
		table_cell(table, LEFT, "%s per cycle", format_real(count / cycles, ratio));
	else if (*cgperf_event_unit(reading->event))
		table_cell(table, LEFT, "%s", event_format(reading->event, reading->count, amount));
}

static int print_as_table(const struct report *report, FILE *out)
{
	auto_table struct table table = { 0 };
	char text[NUMBER_SIZE];
	struct reading reading;
	int r;

	for (size_t i = 0; meter_read(report->meter, i, &reading); i++) {
		table_cell(&table, RIGHT, "  %s%s", reading.estimated ? "~" : "",
			   reading.missing ? "-" : format_grouped(reading.count, text));
		table_cell(&table, LEFT, "%s", cgperf_event_name(reading.event));
		add_remark(&table, report, &reading);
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
