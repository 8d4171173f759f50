/* SPDX-License-Identifier: MIT */
/* Comma-separated values that are safe to open in a spreadsheet, or to print on a terminal. */
#pragma once

#include <float.h>

#include "encode/text.h"
#include "output/column.h"

#define CSV_INTERVAL_SIZE (DBL_MAX_10_EXP + NUMBER_SIZE + 8)

/* Start with `out`. A row is written, and its memory released, when it is ended. */
struct csv {
	FILE *out;
	struct text row;
	bool in_row;
	bool out_of_memory;
};

/* Text that could be taken for a formula gets an apostrophe in front. NULL is an empty field. */
void csv_string(struct csv *csv, const char *text);
void csv_text(struct csv *csv, const char *format, ...) PRINTF(2, 3);

/* One or more fields of our own making, as they are. */
void csv_fields(struct csv *csv, const char *fields);
void csv_number(struct csv *csv, const char *format, ...) PRINTF(2, 3);
void csv_integer(struct csv *csv, uint64_t number);

/* NAN is an empty field. */
void csv_real(struct csv *csv, double value);

/* The fields time, seq and interval_ns. */
void csv_interval(struct csv *csv, const struct cgperf_snapshot *snapshot);
const char *csv_format_interval(const struct cgperf_snapshot *snapshot,
				char text[CSV_INTERVAL_SIZE]);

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
