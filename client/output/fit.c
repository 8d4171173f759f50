/* SPDX-License-Identifier: MIT */
#include "output/fit.h"

#include "util/terminal.h"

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

void fit_columns(struct table *table, const struct output_columns *columns, const char *by,
		 size_t width)
{
	const struct output_column *ranked = by ? output_columns_find(columns, by) : NULL;
	size_t shown = columns->count;

	if (table->out_of_memory)
		return;
	for (enum worth worth = WORTH_NOTHING; worth < WORTH_ESSENTIAL; worth++) {
		for (size_t i = columns->count; i-- > 0;) {
			if (shown == 1 || table_width(table) <= width)
				return;
			if (&columns->items[i] == ranked ||
			    column_worth(&columns->items[i], columns) != worth)
				continue;
			table->columns[table->column_count - columns->count + i].hidden = true;
			shown--;
		}
	}
}

void print_hidden_columns(const struct table *table, const struct output_columns *columns,
			  FILE *out)
{
	size_t hidden = 0;

	for (size_t i = 0; i < table->column_count; i++)
		hidden += table->columns[i].hidden;
	if (hidden)
		print_line(out,
			   "> %zu of %zu columns do not fit; name some with -e, or pipe to less -S",
			   hidden, columns->count);
}
