/* SPDX-License-Identifier: MIT */
/* Writes one snapshot after another as tables, CSV or JSON. */
#pragma once

#include "options/options.h"
#include "output/column.h"

struct headings {
	char **items;
	size_t count, capacity;
};

/* Start with `options` and `out`. */
struct printer {
	const struct options *options;
	FILE *out;
	uint64_t printed;
	bool of_first_release; /* whose rows have no own counts for each CPU */

	/* The columns of the CSV heading in force. A metric keeps its own while it is undefined. */
	struct headings values, labels;
};

void printer_clear(struct printer *printer);
#define auto_printer __attribute__((cleanup(printer_clear)))

/* Both complain if they fail. The first makes room in the CSV heading for all that `snapshot` has.
 */
int printer_expect(struct printer *printer, const struct cgperf_snapshot *snapshot);
int printer_print(struct printer *printer, const struct cgperf_snapshot *snapshot);

/* The line above a table: the host and the intervals. */
void print_title(const struct cgperf_snapshot *snapshot, const char *suffix, FILE *out);

/* The two forms with columns. `columns` starts with the metrics. */
int print_snapshot_table(struct printer *printer, const struct cgperf_snapshot *snapshot,
			 const struct output_columns *columns);
/* Returns how many headings are new, or -ENOMEM. */
int learn_csv_headings(struct printer *printer, const struct cgperf_snapshot *snapshot,
		       const struct output_columns *columns);
int print_snapshot_csv(struct printer *printer, const struct cgperf_snapshot *snapshot,
		       const struct output_columns *columns);
