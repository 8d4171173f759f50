/* SPDX-License-Identifier: MIT */
/* Comma-separated values that are safe to open in a spreadsheet, or to print on a terminal. */
#pragma once

#include "output/column.h"

struct csv {
	FILE *out;
	bool in_row;
	bool out_of_memory;
};

/* Text that could be taken for a formula gets an apostrophe in front. */
void csv_text(struct csv *csv, const char *format, ...) PRINTF(2, 3);
void csv_number(struct csv *csv, const char *format, ...) PRINTF(2, 3);

/* NAN is an empty field. */
void csv_real(struct csv *csv, double value);

/* The fields time, seq and interval_ns. */
void csv_interval(struct csv *csv, const struct cgperf_snapshot *snapshot);

/* The short name. Here and below, a row that is NULL gives empty fields. */
void csv_name(struct csv *csv, const struct cgperf_row *row);

/* One field for each label that `snapshot` is grouped by. */
void csv_group_headings(struct csv *csv, const struct cgperf_snapshot *snapshot,
			const char *prefix);
void csv_group_labels(struct csv *csv, const struct cgperf_snapshot *snapshot,
		      const struct cgperf_row *group);

/* Both end with the column "estimated". What was not measured is an empty field. */
void csv_headings(struct csv *csv, const struct output_columns *columns);
void csv_values(struct csv *csv, const struct output_columns *columns,
		const struct cgperf_row *row);

void csv_end_row(struct csv *csv);
