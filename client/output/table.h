/* SPDX-License-Identifier: MIT */
/* Aligned columns of text. A lack of memory is remembered, and reported by table_print(). */
#pragma once

#include "output/column.h"

enum alignment {
	LEFT,
	RIGHT,
};

struct table_column {
	size_t width;
	bool hidden;
};

struct table {
	struct cell *cells;
	size_t count, capacity;
	struct table_column *columns;
	size_t column, column_count, column_capacity;
	bool out_of_memory;
};

void table_clear(struct table *table);
#define auto_table __attribute__((cleanup(table_clear)))

void table_cell(struct table *table, enum alignment alignment, const char *format, ...)
	PRINTF(3, 4);
void table_headings(struct table *table, const struct output_columns *columns);
void table_values(struct table *table, const struct output_columns *columns,
		  const struct cgperf_row *row);
/* One cell for each label that `snapshot` is grouped by. */
void table_group_headings(struct table *table, const struct cgperf_snapshot *snapshot);
void table_group_labels(struct table *table, const struct cgperf_snapshot *snapshot,
			const struct cgperf_row *group);
void table_end_row(struct table *table);

/* Of the columns that are not hidden, with the gaps between them. */
size_t table_width(const struct table *table);

/* Nothing is cut: a very wide cell pushes the rest of its own row to the right. */
int table_print(const struct table *table, FILE *out);

/* The lines under a table that explain its dashes and estimates. */
void print_event_notes(const struct output_columns *columns, FILE *out);
