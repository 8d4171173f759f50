/* SPDX-License-Identifier: MIT */
/* Writes one snapshot after another as tables, CSV or JSON. */
#pragma once

#include "options/options.h"
#include "output/column.h"

/* Start with `options` and `out`. */
struct printer {
	const struct options *options;
	FILE *out;
	uint64_t printed;

	/* The columns of the CSV heading in force. A metric keeps its own while it is undefined. */
	char **headings;
	size_t heading_count, heading_capacity, column_count;
};

void printer_clear(struct printer *printer);
#define auto_printer __attribute__((cleanup(printer_clear)))

/* Complains if it fails. */
int printer_print(struct printer *printer, const struct cgperf_snapshot *snapshot);

/* The line above a table: the host and the intervals. */
void print_title(const struct cgperf_snapshot *snapshot, const char *suffix, FILE *out);
/* Says on stderr if intervals were asked for that are no longer kept. */
void notice_missed(const struct cgperf_snapshot *snapshot);

/* The two forms with columns. `columns` starts with the metrics. */
int print_snapshot_table(struct printer *printer, const struct cgperf_snapshot *snapshot,
			 const struct output_columns *columns);
int print_snapshot_csv(struct printer *printer, const struct cgperf_snapshot *snapshot,
		       const struct output_columns *columns);
