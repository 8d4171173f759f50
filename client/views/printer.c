/* SPDX-License-Identifier: MIT */
#include "views/printer.h"

#include <inttypes.h>

#include "util/terminal.h"

void printer_clear(struct printer *printer)
{
	while (printer->heading_count > 0)
		free(printer->headings[--printer->heading_count]);
	free(TAKE(printer->headings));
	printer->heading_capacity = 0;
}

void notice_missed(const struct cgperf_snapshot *snapshot)
{
	if (cgperf_snapshot_missed(snapshot))
		notice("%" PRIu64 " intervals before %" PRIu64 " are no longer kept",
		       cgperf_snapshot_missed(snapshot), cgperf_snapshot_first_seq(snapshot));
}

/* --top ranks by own counts, so those are the ones to show. A group has only one kind. */
static enum cgperf_count kind_to_show(const struct options *options)
{
	if (options->value[FLAG_GROUP_BY])
		return CGPERF_DELTA;
	if (options->value[FLAG_TOTAL])
		return CGPERF_TOTAL;
	return options->value[FLAG_SELF] || options->value[FLAG_TOP] ? CGPERF_SELF : CGPERF_DELTA;
}

static int print_columns(struct printer *printer, const struct cgperf_snapshot *snapshot)
{
	const struct options *options = printer->options;
	enum cgperf_count kind = kind_to_show(options);
	auto_columns struct output_columns columns = { 0 };

	/* Metrics are of the interval, and would be misread beside totals. */
	if ((kind != CGPERF_TOTAL && output_columns_add_metrics(&columns, snapshot, kind) < 0) ||
	    output_columns_add_events(&columns, snapshot, kind, options->value[FLAG_RAW]) < 0)
		return complain_no_memory();
	if (options->value[FLAG_CSV])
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
