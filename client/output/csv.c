/* SPDX-License-Identifier: MIT */
#include "output/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "common/escape.h"
#include "names/short-name.h"

#define REAL_DIGITS 10
#define USUAL_ROW_SIZE 512

static void start_field(struct csv *csv)
{
	if (csv->in_row)
		text_string(&csv->row, ",");
	else
		text_reserve(&csv->row, USUAL_ROW_SIZE);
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
static void write_printable(struct text *row, const char *text)
{
	bool quoted = strpbrk(text, ",;\" "), cell_start = true;

	if (quoted)
		text_string(row, "\"");
	for (; *text; text++) {
		if (cell_start && is_formula_sign(text[strspn(text, " \"")]))
			text_string(row, "'");
		if (*text == '"')
			text_string(row, "\"");
		text_bytes(row, text, 1);
		cell_start = *text == ';';
	}
	if (quoted)
		text_string(row, "\"");
}

/* Nearly all text needs neither an escape, nor quotes, nor an apostrophe. */
static bool is_plain(const char *text, size_t length)
{
	return !is_formula_sign(*text) && is_printable_ascii(text, length) &&
	       !strpbrk(text, ",;\" ");
}

void csv_string(struct csv *csv, const char *text)
{
	auto_free char *printable = NULL;
	size_t length;

	start_field(csv);
	if (!text || !*text)
		return;
	length = strlen(text);
	if (is_plain(text, length)) {
		text_bytes(&csv->row, text, length);
	} else if ((printable = malloc(ESCAPED_SIZE(length)))) {
		escape_text(text, printable);
		write_printable(&csv->row, printable);
	} else {
		csv->out_of_memory = true;
	}
}

void csv_fields(struct csv *csv, const char *fields)
{
	start_field(csv);
	text_string(&csv->row, fields);
}

PRINTF(3, 0)
static void write_formatted(struct csv *csv, void (*write)(struct csv *csv, const char *text),
			    const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0) {
		csv->out_of_memory = true;
		return;
	}
	write(csv, text);
	free(text);
}

void csv_text(struct csv *csv, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_formatted(csv, csv_string, format, arguments);
	va_end(arguments);
}

void csv_number(struct csv *csv, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_formatted(csv, csv_fields, format, arguments);
	va_end(arguments);
}

void csv_integer(struct csv *csv, uint64_t number)
{
	start_field(csv);
	text_integer(&csv->row, number);
}

const char *csv_format_interval(const struct cgperf_snapshot *snapshot,
				char text[CSV_INTERVAL_SIZE])
{
	snprintf(text, CSV_INTERVAL_SIZE, "%.3f,%" PRIu64 ",%" PRIu64,
		 cgperf_snapshot_time(snapshot), cgperf_snapshot_seq(snapshot),
		 cgperf_snapshot_interval_ns(snapshot));
	return text;
}

void csv_interval(struct csv *csv, const struct cgperf_snapshot *snapshot)
{
	char text[CSV_INTERVAL_SIZE];

	csv_fields(csv, csv_format_interval(snapshot, text));
}

void csv_name(struct csv *csv, const struct cgperf_row *row)
{
	char name[SHORT_NAME_SIZE];

	csv_string(csv, row ? short_name_with_tail(row, name) : NULL);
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
		csv_string(csv, group ? cgperf_row_label(group, label) : NULL);
}

/*
 * What "%.10g" gives, at a fraction of its cost, for a positive number that has no more digits than
 * that. A metric has nine.
 */
static bool write_short_real(struct text *row, double value)
{
	unsigned decimals = 0;
	double power = 1;
	uint64_t digits;

	if (value < 1e-9 || value >= 1e9)
		return false;
	for (; value * power < 1e9; decimals++)
		power *= 10;
	digits = (uint64_t)(value * power + 0.5);
	if (digits >= UINT64_C(10000000000) || (double)digits / power != value)
		return false;
	if (value >= 1e-4) {
		text_decimal(row, digits, decimals);
		return true;
	}
	text_decimal(row, digits, REAL_DIGITS - 1);
	text_string(row, "e-0");
	text_integer(row, decimals - (REAL_DIGITS - 1));
	return true;
}

void csv_real(struct csv *csv, double value)
{
	char text[NUMBER_SIZE];

	start_field(csv);
	if (value == 0 && !signbit(value))
		text_string(&csv->row, "0");
	else if (!isnan(value) && !write_short_real(&csv->row, value))
		text_bytes(&csv->row, text,
			   (size_t)snprintf(text, sizeof(text), "%.*g", REAL_DIGITS, value));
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

	if (!column->event)
		csv_real(csv, output_column_value(column, row));
	else if (output_column_count(column, row, &count))
		csv_integer(csv, count);
	else
		start_field(csv);
}

static void write_estimated(struct csv *csv, const struct output_columns *columns,
			    const struct cgperf_row *row)
{
	struct text keys = { 0 };

	for (size_t i = 0; i < columns->count; i++) {
		if (!columns->items[i].estimated ||
		    isnan(output_column_value(&columns->items[i], row)))
			continue;
		if (keys.length)
			text_string(&keys, " ");
		text_string(&keys, columns->items[i].key);
	}
	if (keys.length)
		text_bytes(&keys, "", 1);
	csv->out_of_memory |= keys.failure != 0;
	csv_string(csv, keys.data);
	free(keys.data);
}

void csv_values(struct csv *csv, const struct output_columns *columns, const struct cgperf_row *row)
{
	for (size_t i = 0; i < columns->count; i++)
		write_value(csv, &columns->items[i], row);
	write_estimated(csv, columns, row);
}

void csv_end_row(struct csv *csv)
{
	text_string(&csv->row, "\n");
	if (csv->row.failure)
		csv->out_of_memory = true;
	else
		fwrite_unlocked(csv->row.data, 1, csv->row.length, csv->out);
	text_clear(&csv->row);
	csv->in_row = false;
}
