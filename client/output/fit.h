/* SPDX-License-Identifier: MIT */
/* Which columns matter most where room is short. */
#pragma once

#include "output/table.h"

enum worth {
	WORTH_NOTHING,	/* it can hold only dashes */
	WORTH_REPEATED, /* another column says the same */
	WORTH_ORDINARY,
	WORTH_ESSENTIAL, /* time spent running or waiting */
};

/* Whether it is a mean number of tasks that were running or waiting. */
bool metric_is_time(const char *name);

/* A row that has no metrics, such as idle, gets those numbers from their events. */
const char *format_cell(const struct output_column *column, const struct cgperf_row *row,
			uint64_t interval_ns, char text[CELL_SIZE]);

enum worth column_worth(const struct output_column *column, const struct output_columns *columns);

/*
 * On a terminal, hides the columns that have only dashes, and then those that say least until the
 * names have room. That of `by`, which may be NULL, stays. Events that were `asked_for` outlast
 * metrics. Returns how many had to go for lack of room.
 */
size_t fit_columns(struct table *table, const struct output_columns *columns, const char *by,
		   bool asked_for, FILE *out);

/* The line under a table that says how many were hidden, if any. */
void print_hidden_columns(size_t hidden, FILE *out);
