/* SPDX-License-Identifier: MIT */
/* Snapshots as CSV: one heading, unless a later snapshot brings a column that it lacks. */
#include <inttypes.h>

#include "names/short-name.h"
#include "output/csv.h"
#include "output/outline.h"
#include "util/terminal.h"
#include "views/printer.h"

#define LABEL_COLUMNS_MAX 256 /* four times what one daemon allows */

static bool is_heading(const char *heading, const char *key, const char *suffix)
{
	const char *rest = skip_prefix(heading, key);

	return rest && streq(rest, suffix);
}

static bool has_heading(const struct headings *headings, const char *key, const char *suffix)
{
	for (size_t i = 0; i < headings->count; i++)
		if (is_heading(headings->items[i], key, suffix))
			return true;
	return false;
}

static int learn(struct headings *headings, const char *key, const char *suffix)
{
	if (has_heading(headings, key, suffix))
		return 0;
	if (!GROW(headings->items, headings->capacity, headings->count + 1) ||
	    asprintf(&headings->items[headings->count], "%s%s", key, suffix) < 0)
		return -ENOMEM;
	headings->count++;
	return 0;
}

/* The common ones come first and always, so that the first container to start changes nothing. */
static int learn_labels(struct headings *labels, const struct cgperf_snapshot *snapshot)
{
	static const char *const common[] = {
		"unit",	  "user_unit",	    "uid",	    "namespace", "pod",	    "pod_uid",
		"qos",	  "container_name", "container_id", "image",	 "runtime", "vm",
		"job_id", "alloc_id",
	};
	const struct cgperf_row *row;
	const char *name;
	int r = 0;

	for (size_t i = 0; r == 0 && i < ARRAY_SIZE(common); i++)
		r = learn(labels, common[i], "");
	for (size_t i = 0; (row = cgperf_snapshot_row(snapshot, i)); i++)
		for (size_t l = 0; r == 0 && labels->count < LABEL_COLUMNS_MAX &&
				   (name = cgperf_row_label_name(row, l));
		     l++)
			r = learn(labels, name, "");
	return r;
}

int learn_csv_headings(struct printer *printer, const struct cgperf_snapshot *snapshot,
		       const struct output_columns *columns)
{
	size_t before = printer->values.count + printer->labels.count;
	int r = 0;

	for (size_t i = 0; r == 0 && i < columns->count; i++)
		r = learn(&printer->values, columns->items[i].key, columns->items[i].suffix);
	if (r == 0 && options_have_span(printer->options) && !cgperf_snapshot_group_by(snapshot, 0))
		r = learn_labels(&printer->labels, snapshot);
	return r ?: (int)(printer->values.count + printer->labels.count - before);
}

/* Puts the snapshot's columns in the heading's order, with empty ones for those that it lacks. */
static int arrange(const struct headings *headings, const struct output_columns *given,
		   struct output_columns *arranged)
{
	arranged->items = calloc(headings->count + 1, sizeof(*arranged->items));
	if (!arranged->items)
		return -ENOMEM;
	arranged->count = arranged->capacity = headings->count;
	for (size_t h = 0; h < headings->count; h++) {
		arranged->items[h] =
			(struct output_column){ .key = headings->items[h], .suffix = "" };
		for (size_t i = 0; i < given->count; i++)
			if (is_heading(headings->items[h], given->items[i].key,
				       given->items[i].suffix))
				arranged->items[h] = given->items[i];
	}
	return 0;
}

struct sheet {
	struct csv csv;
	const struct printer *printer;
	const struct cgperf_snapshot *snapshot;
	struct output_columns columns;
	bool per_cpu, grouped;
	bool of_span; /* it has the columns that follow "estimated" */
	/* The fields that are the same in every row. */
	char interval[CSV_INTERVAL_SIZE], span[2 * NUMBER_SIZE];
};

/* A user's label can have the name of another column. */
static bool is_taken(const struct printer *printer, const char *name)
{
	static const char *const fixed[] = { "time", "seq",	  "interval_ns", "name",
					     "cpu",  "estimated", "local_time",	 "missing_ns" };

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (streq(name, fixed[i]))
			return true;
	return has_heading(&printer->values, name, "");
}

static void write_span_headings(struct sheet *sheet)
{
	const struct headings *labels = &sheet->printer->labels;

	csv_number(&sheet->csv, "local_time,missing_ns");
	for (size_t i = 0; i < labels->count; i++)
		csv_text(&sheet->csv, "%s%s",
			 is_taken(sheet->printer, labels->items[i]) ? "label." : "",
			 labels->items[i]);
}

static void write_heading(struct sheet *sheet)
{
	csv_number(&sheet->csv, "time,seq,interval_ns%s",
		   sheet->grouped ? "" : ",cgroup,id,state,name");
	csv_group_headings(&sheet->csv, sheet->snapshot, "");
	if (sheet->per_cpu)
		csv_text(&sheet->csv, "cpu");
	csv_headings(&sheet->csv, &sheet->columns);
	if (sheet->of_span)
		write_span_headings(sheet);
	csv_end_row(&sheet->csv);
}

/* `sum` names a row that is not a cgroup's. */
static void write_start(struct sheet *sheet, const struct cgperf_row *row, const char *sum)
{
	struct csv *csv = &sheet->csv;
	char name[SHORT_NAME_SIZE];

	csv_fields(csv, sheet->interval);
	if (sheet->grouped) {
		csv_group_labels(csv, sheet->snapshot, row);
		return;
	}
	csv_string(csv, sum ?: cgperf_row_cgroup(row));
	if (cgperf_row_id(row))
		csv_integer(csv, cgperf_row_id(row));
	else
		csv_fields(csv, "");
	csv_fields(csv, sum ? "" : cgperf_row_removed(row) ? "removed" : "live");
	csv_string(csv, short_name(row, NAME_PLAIN, name));
}

static void write_end(struct sheet *sheet, const struct cgperf_row *row)
{
	const struct headings *labels = &sheet->printer->labels;

	if (sheet->of_span)
		csv_fields(&sheet->csv, sheet->span);
	for (size_t i = 0; i < labels->count; i++)
		csv_string(&sheet->csv, cgperf_row_label(row, labels->items[i]));
	csv_end_row(&sheet->csv);
}

static void write_row(struct sheet *sheet, const struct cgperf_row *row, const char *sum)
{
	const struct cgperf_row *part;
	unsigned cpu;

	write_start(sheet, row, sum);
	if (sheet->per_cpu)
		csv_fields(&sheet->csv, "all");
	csv_values(&sheet->csv, &sheet->columns, row);
	write_end(sheet, row);
	for (size_t i = 0; sheet->per_cpu && (part = cgperf_row_per_cpu(row, i, &cpu)); i++) {
		write_start(sheet, row, sum);
		csv_integer(&sheet->csv, cpu);
		csv_values(&sheet->csv, &sheet->columns, part);
		write_end(sheet, row);
	}
}

/* Groups come without the system's rows, so that a column of them is safe to sum. */
static void write_rows(struct sheet *sheet)
{
	const struct cgperf_row *row;

	if (!sheet->grouped) {
		write_row(sheet, cgperf_snapshot_system(sheet->snapshot), "system");
		write_row(sheet, cgperf_snapshot_idle(sheet->snapshot), "idle");
		write_row(sheet, cgperf_snapshot_unattributed(sheet->snapshot), "unattributed");
	}
	for (size_t i = 0; (row = snapshot_subject(sheet->snapshot, i)); i++)
		write_row(sheet, row, NULL);
}

int print_snapshot_csv(struct printer *printer, const struct cgperf_snapshot *snapshot,
		       const struct output_columns *columns)
{
	struct sheet sheet = {
		.csv.out = printer->out,
		.printer = printer,
		.snapshot = snapshot,
		.grouped = cgperf_snapshot_group_by(snapshot, 0),
		.per_cpu = printer->options->value[FLAG_PER_CPU],
		.of_span = options_have_span(printer->options),
	};
	int added = learn_csv_headings(printer, snapshot, columns);
	char local_time[NUMBER_SIZE];

	if (added < 0 || arrange(&printer->values, columns, &sheet.columns) < 0)
		return complain_no_memory();
	if (added > 0 || printer->printed == 0) {
		if (printer->printed > 0)
			csv_end_row(&sheet.csv);
		write_heading(&sheet);
	}
	format_wall_time(cgperf_snapshot_time(snapshot), cgperf_snapshot_interval_ns(snapshot),
			 local_time);
	snprintf(sheet.span, sizeof(sheet.span), "%s,%" PRIu64, local_time,
		 cgperf_snapshot_missing_ns(snapshot));
	csv_format_interval(snapshot, sheet.interval);
	write_rows(&sheet);
	output_columns_clear(&sheet.columns);
	return sheet.csv.out_of_memory ? complain_no_memory() : 0;
}
