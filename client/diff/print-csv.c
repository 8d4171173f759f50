/* SPDX-License-Identifier: MIT */
/* Changes as CSV: a line for each path or group and each event or metric. */
#include "diff/print.h"
#include "output/csv.h"
#include "util/terminal.h"

static void write_line(struct csv *csv, const struct spans *spans, const struct change *change,
		       const struct output_column *column)
{
	struct rates rates = change_rates(change, column, spans);

	if (!cgperf_snapshot_group_by(spans->of[AFTER], 0)) {
		csv_text(csv, "%s", cgperf_row_cgroup(change_row(change)));
		csv_name(csv, change_row(change));
	}
	csv_group_labels(csv, spans->of[AFTER], change_row(change));
	csv_text(csv, "%s", change_state(change));
	csv_text(csv, "%s", column->key);
	for (enum side side = 0; side < SIDES; side++)
		csv_real(csv, rates.of[side]);
	csv_real(csv, rates.change);
	csv_number(csv, "%d", column->estimated);
	for (enum side side = 0; side < SIDES; side++)
		csv_interval(csv, spans->of[side]);
	csv_end_row(csv);
}

int print_changes_csv(const struct changes *changes, FILE *out)
{
	const struct spans *spans = changes->spans;
	struct csv csv = { .out = out };

	if (!cgperf_snapshot_group_by(spans->of[AFTER], 0))
		csv_number(&csv, "cgroup,name");
	csv_group_headings(&csv, spans->of[AFTER], "");
	csv_number(&csv, "state,key,before,after,change,estimated,"
			 "before_time,before_seq,before_interval_ns,time,seq,interval_ns");
	csv_end_row(&csv);
	for (size_t i = 0; i < changes->count; i++)
		for (size_t c = 0; c < changes->columns.count; c++)
			write_line(&csv, spans, &changes->items[i], &changes->columns.items[c]);
	return csv.out_of_memory ? complain_no_memory() : 0;
}
