/* SPDX-License-Identifier: MIT */
#include "top/grid.h"

#include <ctype.h>

#include "output/fit.h"
#include "why/verdict.h"

#define NUMBER_WIDTH 6 /* "~1.23M" */
#define HEADING_WIDTH_MAX 24

/* A key is written on two lines, broken at the underscore nearest its middle. */
static size_t heading_break(const char *key)
{
	size_t length = strlen(key), best = 0;

	for (size_t i = 1; i + 1 < length; i++)
		if (key[i] == '_' &&
		    (!best || MAX(i, length - i - 1) < MAX(best, length - best - 1)))
			best = i;
	return best;
}

/* With the gap before it. It does not depend on the counts, so that columns stand still. */
static int width_of(const struct output_column *column)
{
	const char *unit = column->event ? cgperf_event_unit(column->event) : "";
	size_t upper = heading_break(column->key),
	       lower = strlen(column->key) - upper - (upper > 0);
	size_t number = NUMBER_WIDTH + (streq(unit, "ns") ? 1 : *unit ? strlen(unit) + 2 : 0);

	return 1 + (int)MIN(MAX(number, MAX(upper, lower)), HEADING_WIDTH_MAX);
}

struct grid grid_plan(const struct top *top, int y, int reserved)
{
	uint64_t interval_ns = cgperf_snapshot_interval_ns(top->source.shown);
	struct grid grid = {
		&top->columns, top->sort, top->by_load, interval_ns, 0, 0, COLS - 1, y
	};
	const struct output_column *items = top->columns.items;
	size_t sorted = top->sort ? (size_t)(top->sort - items) : 0;

	for (; grid.end < top->columns.count; grid.end++) {
		if (grid.end > sorted && grid.x - width_of(&items[grid.end]) < reserved)
			break;
		grid.x -= width_of(&items[grid.end]);
		while (grid.x < reserved && grid.first < grid.end)
			grid.x += width_of(&items[grid.first++]);
	}
	for (size_t i = grid.first; i < grid.end; i++)
		if (heading_break(items[i].key))
			grid.heading_y = y + 1;
	return grid;
}

static bool counts_tasks(const struct output_column *column)
{
	return !column->event && metric_is_time(column->key);
}

bool grid_has_only_tasks(const struct grid *grid)
{
	for (size_t i = grid->first; i < grid->end; i++)
		if (!counts_tasks(&grid->columns->items[i]))
			return false;
	return true;
}

static void draw_heading(const struct output_column *column, int y, int x)
{
	size_t upper = heading_break(column->key);
	char key[SORT_KEY_SIZE] = "";

	for (size_t i = 0; column->key[i] && i + 1 < sizeof(key); i++)
		key[i] = (char)toupper((unsigned char)column->key[i]);
	upper = MIN(upper, sizeof(key) - 2);
	if (upper)
		screen_right(y - 1, x + 1, width_of(column) - 1, "%.*s", (int)upper, key);
	screen_right(y, x + 1, width_of(column) - 1, "%s", key + upper + (upper > 0));
}

void grid_draw_headings(const struct grid *grid)
{
	int x = grid->x;

	for (size_t i = grid->first; i < grid->end; i++) {
		const struct output_column *column = &grid->columns->items[i];

		screen_style(column == grid->sort || (grid->by_load && counts_tasks(column))
				     ? STYLE_SORTED
				     : STYLE_HEADING);
		draw_heading(column, grid->heading_y, x);
		x += width_of(column);
	}
	screen_style(STYLE_STRONG);
	if (grid->first > 0)
		screen_left(grid->heading_y, grid->x, 1, "<");
	if (grid->end < grid->columns->count)
		screen_left(grid->heading_y, COLS - 1, 1, ">");
}

/* A delay stands out if `why` would call it one. */
static enum style style_of(const struct grid *grid, const struct output_column *column,
			   const struct cgperf_row *row)
{
	const struct output_column *cpus = output_columns_find(grid->columns, "cpus");
	double value = output_column_value(column, row);

	if (column->estimated)
		return STYLE_ESTIMATE;
	if (counts_tasks(column) && cpus && column != cpus && value >= DELAY_OF_WINDOW_MIN &&
	    value >= DELAY_OF_RUN_MIN * output_column_value(cpus, row))
		return STYLE_ALERT;
	return value > 0 ? STYLE_PLAIN : STYLE_FAINT;
}

void grid_draw_row(const struct grid *grid, int y, const struct cgperf_row *row, enum style style)
{
	char text[CELL_SIZE];
	int x = grid->x;

	for (size_t i = grid->first; i < grid->end; i++) {
		const struct output_column *column = &grid->columns->items[i];

		screen_style(style == STYLE_PLAIN ? style_of(grid, column, row) : style);
		screen_right(y, x, width_of(column), "%s",
			     format_cell(column, row, grid->interval_ns, text));
		x += width_of(column);
	}
}

void cursor_place(struct cursor *cursor, size_t count, int y)
{
	cursor->count = count;
	cursor->page = (size_t)MAX(LINES - 1 - y, 1);
	cursor->line = MIN(cursor->line, MAX(count, 1) - 1);
	cursor->first_line = MIN(cursor->first_line, count - MIN(count, cursor->page));
	cursor->first_line = MIN(cursor->first_line, cursor->line);
	if (cursor->line >= cursor->first_line + cursor->page)
		cursor->first_line = cursor->line + 1 - cursor->page;
}
