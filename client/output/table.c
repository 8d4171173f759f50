/* SPDX-License-Identifier: MIT */
#include "output/table.h"

#include "names/group-name.h"
#include "util/terminal.h"

#define GAP 2
#define ALIGNED_WIDTH_MAX 100

struct cell {
	char *text;
	size_t column, width;
	enum alignment alignment;
};

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i].text);
	free(table->cells);
	free(table->columns);
	*table = (struct table){ 0 };
}

void table_cell(struct table *table, enum alignment alignment, const char *format, ...)
{
	va_list arguments;
	size_t width;
	char *text;

	va_start(arguments, format);
	text = terminal_vformat(format, arguments);
	va_end(arguments);
	if (!text || !GROW(table->cells, table->capacity, table->count + 1) ||
	    !GROW(table->columns, table->column_capacity, table->column + 1)) {
		table->out_of_memory = true;
		free(text);
		return;
	}
	width = terminal_width(text);
	if (table->column == table->column_count)
		table->columns[table->column_count++] = (struct table_column){ 0 };
	if (width <= ALIGNED_WIDTH_MAX && width > table->columns[table->column].width)
		table->columns[table->column].width = width;
	table->cells[table->count++] = (struct cell){ text, table->column++, width, alignment };
}

static void capitalize(struct table *table)
{
	if (!table->out_of_memory)
		upper_case(table->cells[table->count - 1].text);
}

void table_headings(struct table *table, const struct output_columns *columns)
{
	for (size_t i = 0; i < columns->count; i++) {
		table_cell(table, RIGHT, "%s%s", columns->items[i].key, columns->items[i].suffix);
		capitalize(table);
	}
}

void table_group_headings(struct table *table, const struct cgperf_snapshot *snapshot)
{
	const char *label;

	for (size_t i = 0; (label = cgperf_snapshot_group_by(snapshot, i)); i++) {
		table_cell(table, LEFT, "%s", label);
		capitalize(table);
	}
}

void table_group_labels(struct table *table, const struct cgperf_snapshot *snapshot,
			const struct cgperf_row *group)
{
	const char *label;

	for (size_t i = 0; (label = cgperf_snapshot_group_by(snapshot, i)); i++)
		table_cell(table, LEFT, "%s", cgperf_row_label(group, label) ?: NO_LABEL);
}

void table_values(struct table *table, const struct output_columns *columns,
		  const struct cgperf_row *row)
{
	char text[CELL_SIZE];

	for (size_t i = 0; i < columns->count; i++)
		table_cell(table, RIGHT, "%s", output_column_format(&columns->items[i], row, text));
}

void table_end_row(struct table *table)
{
	table->column = 0;
}

/* Spaces are `owed` until there is text after them, so that no line ends in one. */
static void print_cell(const struct cell *cell, size_t width, size_t *owed, FILE *out)
{
	size_t padding = width - MIN(width, cell->width);

	if (cell->alignment == RIGHT)
		*owed += padding;
	if (*cell->text) {
		fprintf(out, "%*s%s", (int)*owed, "", cell->text);
		*owed = 0;
	}
	*owed += GAP + (cell->alignment == LEFT ? padding : 0);
}

size_t table_width(const struct table *table)
{
	size_t width = 0;

	for (size_t i = 0; i < table->column_count; i++)
		if (!table->columns[i].hidden)
			width += (i > 0 ? GAP : 0) + table->columns[i].width;
	return width;
}

int table_print(const struct table *table, FILE *out)
{
	size_t owed = 0;

	if (table->out_of_memory)
		return complain_no_memory();
	for (size_t i = 0; i < table->count; i++) {
		const struct table_column *column = &table->columns[table->cells[i].column];

		if (!column->hidden)
			print_cell(&table->cells[i], column->width, &owed, out);
		if (i + 1 == table->count || table->cells[i + 1].column == 0) {
			putc('\n', out);
			owed = 0;
		}
	}
	return 0;
}

static void print_event_note(const struct cgperf_event *event, FILE *out)
{
	const char *name = cgperf_event_name(event);

	switch (cgperf_event_status(event)) {
	case CGPERF_EXACT:
		break;
	case CGPERF_SCALED:
		print_line(out, "~ %s is estimated: it was counted %.0f%% of the time", name,
			   100 * cgperf_event_running(event));
		break;
	case CGPERF_STARVED:
	case CGPERF_UNSUPPORTED:
		print_line(out, "- %s is %s: %s", name, cgperf_event_status_name(event),
			   cgperf_event_reason(event));
		break;
	case CGPERF_UNKNOWN_STATUS:
		print_line(out, "~ %s has a status that this cgperfctl does not know", name);
		break;
	}
}

void print_event_notes(const struct output_columns *columns, FILE *out)
{
	for (size_t i = 0; i < columns->count; i++)
		if (columns->items[i].event && !*columns->items[i].suffix)
			print_event_note(columns->items[i].event, out);
}
