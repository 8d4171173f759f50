/* SPDX-License-Identifier: MIT */
#include "output/fit.h"

#include <math.h>

#include "util/terminal.h"

/* What names keep while essential columns are left, and the more for each further column of them.
 */
#define NAME_WIDTH_LEAST 24
#define OTHER_NAME_WIDTH 10

/* Where the time went. Each metric is its event over the length of the interval. */
static const struct {
	const char *metric, *event;
} times[] = {
	{ "cpus", "cpu_clock" },
	{ "waiting", "cpu_wait" },
	{ "throttled", "cpu_throttled" },
	{ "blocked", "io_wait" },
};

bool metric_is_time(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (streq(name, times[i].metric))
			return true;
	return false;
}

static double time_metric_of(const struct output_column *metric, const struct cgperf_row *row,
			     uint64_t interval_ns)
{
	struct output_column event = *metric;
	uint64_t ns;

	for (size_t i = 0; !metric->event && interval_ns && i < ARRAY_SIZE(times); i++) {
		event.key = times[i].event;
		if (streq(metric->key, times[i].metric) && output_column_count(&event, row, &ns))
			return (double)ns / (double)interval_ns;
	}
	return NAN;
}

const char *format_cell(const struct output_column *column, const struct cgperf_row *row,
			uint64_t interval_ns, char text[CELL_SIZE])
{
	double tasks = time_metric_of(column, row, interval_ns);
	char number[NUMBER_SIZE];

	if (isnan(tasks) || !isnan(output_column_value(column, row)))
		return output_column_format(column, row, text);
	snprintf(text, CELL_SIZE, "%s%s", column->estimated ? "~" : "", format_real(tasks, number));
	return text;
}

enum worth column_worth(const struct output_column *column, const struct output_columns *columns)
{
	if (column->event && cgperf_event_status(column->event) == CGPERF_UNSUPPORTED)
		return WORTH_NOTHING;
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		bool metric_is_better = output_columns_find(columns, times[i].metric);

		if (streq(column->key, column->event ? times[i].event : times[i].metric))
			return metric_is_better == !column->event ? WORTH_ESSENTIAL
								  : WORTH_REPEATED;
	}
	return WORTH_ORDINARY;
}

static bool fits(const struct table *table, size_t room, enum worth at_stake)
{
	struct table_extent extent = table_measure(table);
	size_t for_names = at_stake == WORTH_ESSENTIAL ? 0 : room / 2 - MIN(room / 2, (size_t)2);

	for_names = MAX(for_names, NAME_WIDTH_LEAST) +
		    OTHER_NAME_WIDTH * (MAX(extent.text_columns, (size_t)1) - 1);
	return extent.width - extent.text_width + MIN(extent.text_width, for_names) <= room;
}

static enum worth worth_in(const struct table_column *cells, const struct output_column *column,
			   const struct output_columns *columns, bool asked_for)
{
	if (cells->filled <= 1)
		return WORTH_NOTHING;
	if (asked_for)
		return column->event ? WORTH_ESSENTIAL : WORTH_ORDINARY;
	return column_worth(column, columns);
}

size_t fit_columns(struct table *table, const struct output_columns *columns, const char *by,
		   bool asked_for, FILE *out)
{
	const struct output_column *ranked = by ? output_columns_find(columns, by) : NULL;
	size_t room = terminal_columns(out), shown = columns->count, hidden = 0;

	if (table->out_of_memory || room == SIZE_MAX)
		return 0;
	for (enum worth worth = WORTH_NOTHING; worth <= WORTH_ESSENTIAL; worth++) {
		for (size_t i = columns->count; i-- > 0 && shown > 1;) {
			struct table_column *cells = &table->columns[table->first_value + i];

			if (&columns->items[i] == ranked ||
			    worth_in(cells, &columns->items[i], columns, asked_for) != worth)
				continue;
			if (worth > WORTH_NOTHING && fits(table, room, worth))
				return hidden;
			cells->hidden = true;
			hidden += worth > WORTH_NOTHING;
			shown--;
		}
	}
	return hidden;
}

void print_hidden_columns(size_t hidden, FILE *out)
{
	if (hidden)
		print_line(out, "> %zu more %s not fit; name some with -e, or pipe to less -S",
			   hidden, hidden == 1 ? "column does" : "columns do");
}
