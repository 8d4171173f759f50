/* SPDX-License-Identifier: MIT */
/* Snapshots as CSV: one heading, unless a later snapshot brings a column that it lacks. */
#include <inttypes.h>

#include "output/csv.h"
#include "output/outline.h"
#include "views/printer.h"

#include "util/terminal.h"

static bool has_heading(const struct printer *printer, const char *key)
{
	for (size_t i = 0; i < printer->heading_count; i++)
		if (streq(printer->headings[i], key))
			return true;
	return false;
}

/* Returns how many keys are new. */
static int learn_headings(struct printer *printer, const struct output_columns *columns)
{
	int added = 0;

	for (size_t i = 0; i < columns->count; i++) {
		if (has_heading(printer, columns->items[i].key))
			continue;
		if (!GROW(printer->headings, printer->heading_capacity, printer->heading_count + 1))
			return -ENOMEM;
		printer->headings[printer->heading_count] = strdup(columns->items[i].key);
		if (!printer->headings[printer->heading_count])
			return -ENOMEM;
		printer->heading_count++;
		added++;
	}
	return added;
}

/* Puts the snapshot's columns in the heading's order, with empty ones for those that it lacks. */
static int arrange(const struct printer *printer, const struct output_columns *given,
		   struct output_columns *arranged)
{
	arranged->capacity = printer->heading_count + given->count + 1;
	arranged->items = calloc(arranged->capacity, sizeof(*arranged->items));
	if (!arranged->items)
		return -ENOMEM;
	for (size_t h = 0; h < printer->heading_count; h++) {
		size_t before = arranged->count;

		for (size_t i = 0; i < given->count; i++)
			if (streq(given->items[i].key, printer->headings[h]))
				arranged->items[arranged->count++] = given->items[i];
		if (arranged->count == before)
			arranged->items[arranged->count++] =
				(struct output_column){ .key = printer->headings[h], .suffix = "" };
	}
	return 0;
}

struct sheet {
	struct csv csv;
	const struct cgperf_snapshot *snapshot;
	struct output_columns columns;
	bool per_cpu, grouped;
};

static void write_heading(struct sheet *sheet)
{
	csv_number(&sheet->csv, "time,seq,interval_ns%s",
		   sheet->grouped ? "" : ",cgroup,id,state,name");
	csv_group_headings(&sheet->csv, sheet->snapshot, "");
	if (sheet->per_cpu)
		csv_text(&sheet->csv, "cpu");
	csv_headings(&sheet->csv, &sheet->columns);
	csv_end_row(&sheet->csv);
}

/* `sum` names a row that is not a cgroup's. */
static void write_start(struct sheet *sheet, const struct cgperf_row *row, const char *sum)
{
	struct csv *csv = &sheet->csv;

	csv_interval(csv, sheet->snapshot);
	if (sheet->grouped) {
		csv_group_labels(csv, sheet->snapshot, row);
		return;
	}
	csv_text(csv, "%s", sum ?: cgperf_row_cgroup(row));
	csv_number(csv, "%.0" PRIu64, cgperf_row_id(row)); /* nothing for 0 */
	csv_text(csv, "%s", sum ? "" : cgperf_row_removed(row) ? "removed" : "live");
	csv_name(csv, row);
}

static void write_row(struct sheet *sheet, const struct cgperf_row *row, const char *sum)
{
	const struct cgperf_row *part;
	unsigned cpu;

	write_start(sheet, row, sum);
	if (sheet->per_cpu)
		csv_text(&sheet->csv, "all");
	csv_values(&sheet->csv, &sheet->columns, row);
	csv_end_row(&sheet->csv);
	for (size_t i = 0; sheet->per_cpu && (part = cgperf_row_per_cpu(row, i, &cpu)); i++) {
		write_start(sheet, row, sum);
		csv_number(&sheet->csv, "%u", cpu);
		csv_values(&sheet->csv, &sheet->columns, part);
		csv_end_row(&sheet->csv);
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
		.snapshot = snapshot,
		.grouped = cgperf_snapshot_group_by(snapshot, 0),
		.per_cpu = printer->options->value[FLAG_PER_CPU],
	};
	int added = learn_headings(printer, columns);

	if (added < 0 || arrange(printer, columns, &sheet.columns) < 0)
		return complain_no_memory();
	if (added > 0 || sheet.columns.count != printer->column_count || printer->printed == 0) {
		if (printer->printed > 0)
			csv_end_row(&sheet.csv);
		write_heading(&sheet);
	}
	printer->column_count = sheet.columns.count;
	write_rows(&sheet);
	output_columns_clear(&sheet.columns);
	return sheet.csv.out_of_memory ? complain_no_memory() : 0;
}
