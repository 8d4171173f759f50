/* SPDX-License-Identifier: MIT */
/* Aligned columns of text. A lack of memory is remembered, and reported by table_print(). */
#pragma once

#include "output/column.h"

/* On a terminal, text gives way until the table fits. */
enum alignment {
	LEFT,  /* it is shortened */
	RIGHT, /* it is never changed */
	PROSE, /* the last cell of a row, which goes on in more lines */
};

struct table_column {
	size_t width;	      /* of its widest cell */
	size_t aligned_width; /* the same, but for cells so wide that they had better stick out */
	size_t fixed_width;   /* the same, of the cells that cannot give way */
	size_t filled;	      /* how many cells, its heading among them, have more than a dash */
	bool hidden;
};

struct table {
	struct cell *cells;
	size_t count, capacity;
	struct table_column *columns;
	size_t column, column_count, column_capacity;
	size_t first_value; /* the column at which table_headings() began */
	bool out_of_memory;
};

void table_clear(struct table *table);
#define auto_table __attribute__((cleanup(table_clear)))

void table_cell(struct table *table, enum alignment alignment, const char *format, ...)
	PRINTF(3, 4);
/* Gives the last cell another text, for when its own would have to be shortened. */
void table_fallback(struct table *table, const char *format, ...) PRINTF(2, 3);
void table_headings(struct table *table, const struct output_columns *columns);
void table_values(struct table *table, const struct output_columns *columns,
		  const struct cgperf_row *row);
/* One cell for each label that `snapshot` is grouped by. */
void table_group_headings(struct table *table, const struct cgperf_snapshot *snapshot);
void table_group_labels(struct table *table, const struct cgperf_snapshot *snapshot,
			const struct cgperf_row *group);
void table_end_row(struct table *table);

/* The columns that are not hidden, with the gaps between them. */
struct table_extent {
	size_t width;
	size_t text_width, text_columns; /* the part that can give way */
};

struct table_extent table_measure(const struct table *table);

/* Elsewhere than on a terminal nothing is cut: a very wide cell pushes the rest of its row along.
 */
int table_print(const struct table *table, FILE *out);

/* The lines under a table that explain its dashes and estimates. */
void print_event_notes(const struct output_columns *columns, FILE *out);
