/* SPDX-License-Identifier: MIT */
#include "output/table.h"

#include "names/group-name.h"
#include "util/shorten.h"
#include "util/terminal.h"

#define GAP 2
#define ALIGNED_WIDTH_MAX 100
#define TEXT_WIDTH_LEAST 6

struct cell {
	char *text, *fallback;
	size_t column, width;
	enum alignment alignment;
};

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		free(table->cells[i].text);
		free(table->cells[i].fallback);
	}
	free(table->cells);
	free(table->columns);
	*table = (struct table){ 0 };
}

static void widen(struct table_column *column, const struct cell *cell)
{
	column->width = MAX(column->width, cell->width);
	if (cell->width <= ALIGNED_WIDTH_MAX)
		column->aligned_width = MAX(column->aligned_width, cell->width);
	if (cell->alignment == RIGHT)
		column->fixed_width = MAX(column->fixed_width, cell->width);
	column->filled += !streq(cell->text, "-");
}

void table_cell(struct table *table, enum alignment alignment, const char *format, ...)
{
	va_list arguments;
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
	if (table->column == table->column_count)
		table->columns[table->column_count++] = (struct table_column){ 0 };
	table->cells[table->count] =
		(struct cell){ text, NULL, table->column, terminal_width(text), alignment };
	widen(&table->columns[table->column++], &table->cells[table->count++]);
}

void table_fallback(struct table *table, const char *format, ...)
{
	va_list arguments;

	if (table->out_of_memory)
		return;
	va_start(arguments, format);
	table->cells[table->count - 1].fallback = terminal_vformat(format, arguments);
	va_end(arguments);
}

static void capitalize(struct table *table)
{
	if (!table->out_of_memory)
		upper_case(table->cells[table->count - 1].text);
}

void table_headings(struct table *table, const struct output_columns *columns)
{
	table->first_value = table->column;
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

/* With text no wider than `limit`, which is SIZE_MAX for a table that is not on a terminal. */
static size_t column_width(const struct table_column *column, size_t limit)
{
	if (limit == SIZE_MAX)
		return column->aligned_width;
	return MAX(column->fixed_width, MIN(column->width, limit));
}

static size_t table_width(const struct table *table, size_t limit)
{
	size_t width = 0;

	for (size_t i = 0; i < table->column_count; i++)
		if (!table->columns[i].hidden)
			width += (i > 0 ? GAP : 0) + column_width(&table->columns[i], limit);
	return width;
}

struct table_extent table_measure(const struct table *table)
{
	struct table_extent extent = { .width = table_width(table, SIZE_MAX - 1) };

	extent.text_width = extent.width - table_width(table, 0);
	for (size_t i = 0; i < table->column_count; i++)
		extent.text_columns += table->columns[i].width > table->columns[i].fixed_width;
	return extent;
}

/* The widest columns of text give way first. */
static size_t text_limit(const struct table *table, size_t room)
{
	size_t limit = room;

	while (room != SIZE_MAX && limit > TEXT_WIDTH_LEAST && table_width(table, limit) > room)
		limit--;
	return limit;
}

struct pen {
	FILE *out;
	size_t limit;
	size_t start; /* where the cell begins */
	size_t owed;  /* spaces that wait for text after them, so that no line ends in one */
};

static int print_cell(struct pen *pen, const struct cell *cell, size_t width)
{
	bool gives_way = cell->alignment == LEFT && cell->width > pen->limit;
	auto_free char *shortened =
		gives_way ? terminal_shorten(cell->fallback ?: cell->text, pen->limit) : NULL;
	size_t padding = width - MIN(width, shortened ? terminal_width(shortened) : cell->width);

	if (cell->alignment == RIGHT)
		pen->owed += padding;
	if (*cell->text) {
		fprintf(pen->out, "%*s", (int)pen->owed, "");
		print_wrapped(pen->out, shortened ?: cell->text,
			      cell->alignment == PROSE ? pen->limit : SIZE_MAX, pen->start);
		pen->owed = 0;
	}
	pen->owed += GAP + (cell->alignment == RIGHT ? 0 : padding);
	pen->start += GAP + width;
	return gives_way && !shortened ? -ENOMEM : 0;
}

int table_print(const struct table *table, FILE *out)
{
	struct pen pen = { .out = out, .limit = text_limit(table, terminal_columns(out)) };

	if (table->out_of_memory)
		return complain_no_memory();
	for (size_t i = 0; i < table->count; i++) {
		const struct table_column *column = &table->columns[table->cells[i].column];

		if (!column->hidden &&
		    print_cell(&pen, &table->cells[i], column_width(column, pen.limit)) < 0)
			return complain_no_memory();
		if (i + 1 == table->count || table->cells[i + 1].column == 0) {
			putc('\n', out);
			pen.start = pen.owed = 0;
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

/* On a terminal, those that are unsupported share one line, and the status has their reasons. */
void print_event_notes(const struct output_columns *columns, FILE *out)
{
	bool brief = terminal_columns(out) != SIZE_MAX;
	struct error unsupported = { "" };

	for (size_t i = 0; i < columns->count; i++) {
		const struct cgperf_event *event = columns->items[i].event;

		if (!event || *columns->items[i].suffix)
			continue;
		if (brief && cgperf_event_status(event) == CGPERF_UNSUPPORTED)
			error_format(&unsupported, "%s%s%s", unsupported.text,
				     *unsupported.text ? ", " : "", cgperf_event_key(event));
		else
			print_event_note(event, out);
	}
	if (*unsupported.text)
		print_line(out, "- unsupported: %s (see status)", unsupported.text);
}
