/* SPDX-License-Identifier: MIT */
#include "views/printer.h"

#include "util/terminal.h"

static void clear_headings(struct headings *headings)
{
	while (headings->count > 0)
		free(headings->items[--headings->count]);
	free(headings->items);
	*headings = (struct headings){ 0 };
}

void printer_clear(struct printer *printer)
{
	clear_headings(&printer->values);
	clear_headings(&printer->labels);
}

/* --top ranks by own counts, so those are the ones to show. A group has only one kind. */
static enum cgperf_count kind_to_show(const struct printer *printer)
{
	const struct options *options = printer->options;

	if (options->value[FLAG_GROUP_BY] ||
	    (options->value[FLAG_PER_CPU] && printer->of_first_release))
		return CGPERF_DELTA;
	if (options->value[FLAG_TOTAL])
		return CGPERF_TOTAL;
	return options->value[FLAG_SELF] || options->value[FLAG_TOP] ? CGPERF_SELF : CGPERF_DELTA;
}

static int choose_columns(const struct printer *printer, const struct cgperf_snapshot *snapshot,
			  struct output_columns *columns)
{
	enum cgperf_count kind = kind_to_show(printer);

	/* Metrics are of the interval, and would be misread beside totals. */
	if (kind != CGPERF_TOTAL && output_columns_add_metrics(columns, snapshot, kind) < 0)
		return -ENOMEM;
	return output_columns_add_events(columns, snapshot, kind,
					 printer->options->value[FLAG_RAW]);
}

int printer_expect(struct printer *printer, const struct cgperf_snapshot *snapshot)
{
	auto_columns struct output_columns columns = { 0 };

	if (choose_columns(printer, snapshot, &columns) < 0 ||
	    learn_csv_headings(printer, snapshot, &columns) < 0)
		return complain_no_memory();
	return 0;
}

static int print_columns(struct printer *printer, const struct cgperf_snapshot *snapshot)
{
	auto_columns struct output_columns columns = { 0 };

	if (choose_columns(printer, snapshot, &columns) < 0)
		return complain_no_memory();
	if (printer->options->value[FLAG_CSV])
		return print_snapshot_csv(printer, snapshot, &columns);
	return print_snapshot_table(printer, snapshot, &columns);
}

int printer_print(struct printer *printer, const struct cgperf_snapshot *snapshot)
{
	int r = 0;

	if (printer->options->value[FLAG_JSON])
		print_json(printer->out, cgperf_snapshot_json(snapshot));
	else
		r = print_columns(printer, snapshot);
	printer->printed++;
	return r < 0 ? r : flush_output(printer->out);
}
