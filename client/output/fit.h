/* SPDX-License-Identifier: MIT */
/* Which columns matter most where room is short. A table has names, and then `columns`. */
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

enum worth column_worth(const struct output_column *column, const struct output_columns *columns);

/* Hides the columns that say least until it fits. That of `by`, which may be NULL, stays. */
void fit_columns(struct table *table, const struct output_columns *columns, const char *by,
		 size_t width);

/* The line under a table that says how many were hidden, if any. */
void print_hidden_columns(const struct table *table, const struct output_columns *columns,
			  FILE *out);
