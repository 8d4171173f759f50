/* SPDX-License-Identifier: MIT */
#include "output/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "common/escape.h"
#include "names/short-name.h"

static void start_field(struct csv *csv)
{
	if (csv->in_row)
		putc(',', csv->out);
	csv->in_row = true;
}

static bool is_formula_sign(char c)
{
	return c && strchr("=+-@", c);
}

/*
 * In many locales a spreadsheet also splits at semicolons, inside quotes or not, so what follows
 * one is the start of a cell too.
 */
static void write_text(const char *text, FILE *out)
{
	bool quoted = strpbrk(text, ",;\" "), cell_start = true;

	if (quoted)
		putc('"', out);
	for (; *text; text++) {
		if (cell_start && is_formula_sign(text[strspn(text, " \"")]))
			putc('\'', out);
		if (*text == '"')
			putc('"', out);
		putc(*text, out);
		cell_start = *text == ';';
	}
	if (quoted)
		putc('"', out);
}

void csv_text(struct csv *csv, const char *format, ...)
{
	auto_free char *raw = NULL, *printable = NULL;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vasprintf(&raw, format, arguments);
	va_end(arguments);
	if (length >= 0)
		printable = malloc(ESCAPED_SIZE((size_t)length));
	start_field(csv);
	if (!printable) {
		csv->out_of_memory = true;
		return;
	}
	escape_text(raw, printable);
	write_text(printable, csv->out);
}

void csv_number(struct csv *csv, const char *format, ...)
{
	va_list arguments;

	start_field(csv);
	va_start(arguments, format);
	vfprintf(csv->out, format, arguments);
	va_end(arguments);
}

void csv_interval(struct csv *csv, const struct cgperf_snapshot *snapshot)
{
	csv_number(csv, "%.3f", cgperf_snapshot_time(snapshot));
	csv_number(csv, "%" PRIu64, cgperf_snapshot_seq(snapshot));
	csv_number(csv, "%" PRIu64, cgperf_snapshot_interval_ns(snapshot));
}

void csv_name(struct csv *csv, const struct cgperf_row *row)
{
	char name[SHORT_NAME_SIZE];

	csv_text(csv, "%s", row ? short_name_with_tail(row, name) : "");
}

void csv_group_headings(struct csv *csv, const struct cgperf_snapshot *snapshot, const char *prefix)
{
	const char *label;

	for (size_t i = 0; (label = cgperf_snapshot_group_by(snapshot, i)); i++)
		csv_text(csv, "%s%s", prefix, label);
}

void csv_group_labels(struct csv *csv, const struct cgperf_snapshot *snapshot,
		      const struct cgperf_row *group)
{
	const char *label;

	for (size_t i = 0; (label = cgperf_snapshot_group_by(snapshot, i)); i++)
		csv_text(csv, "%s", (group ? cgperf_row_label(group, label) : NULL) ?: "");
}

void csv_real(struct csv *csv, double value)
{
	if (isnan(value))
		start_field(csv);
	else
		csv_number(csv, "%.10g", value);
}

void csv_headings(struct csv *csv, const struct output_columns *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		csv_text(csv, "%s%s", columns->items[i].key, columns->items[i].suffix);
	csv_text(csv, "estimated");
}

static void write_value(struct csv *csv, const struct output_column *column,
			const struct cgperf_row *row)
{
	uint64_t count;

	if (column->event && output_column_count(column, row, &count))
		csv_number(csv, "%" PRIu64, count);
	else
		csv_real(csv, output_column_value(column, row));
}

static void write_estimated(struct csv *csv, const struct output_columns *columns,
			    const struct cgperf_row *row)
{
	auto_free char *keys = NULL;
	size_t length = 0;
	FILE *list = open_memstream(&keys, &length);

	for (size_t i = 0; list && i < columns->count; i++)
		if (columns->items[i].estimated &&
		    !isnan(output_column_value(&columns->items[i], row)))
			fprintf(list, " %s", columns->items[i].key);
	if (!list || fclose(list) != 0 || !keys)
		csv->out_of_memory = true;
	else
		csv_text(csv, "%s", keys + (length > 0));
}

void csv_values(struct csv *csv, const struct output_columns *columns, const struct cgperf_row *row)
{
	for (size_t i = 0; i < columns->count; i++)
		write_value(csv, &columns->items[i], row);
	write_estimated(csv, columns, row);
}

void csv_end_row(struct csv *csv)
{
	putc('\n', csv->out);
	csv->in_row = false;
}
