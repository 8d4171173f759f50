/* SPDX-License-Identifier: MIT */
/* What changed from one span to the other, the largest change first. */
#pragma once

#include "diff/spans.h"
#include "output/column.h"

/* Events are for each second, and metrics as they are. What is not known is NAN. */
struct rates {
	double of[SIDES], change;
};

/* One path or group. */
struct change {
	const struct cgperf_row *rows[SIDES]; /* NULL in a span in which it did not exist */
	struct rates ranked;
};

/* It borrows the spans. */
struct changes {
	const struct spans *spans;
	struct output_columns columns;
	struct output_column by;
	struct change *items;
	size_t count;
	size_t left_out; /* by `top` */
};

struct change_options {
	const char *by, *events; /* NULL for the default, and for all */
	size_t top;
	bool only_active;
};

/* It leaves out what has nothing of `by` in either span, unless that came or went. */
int changes_make(struct changes *changes, const struct spans *spans,
		 const struct change_options *options, struct error *error);
void changes_clear(struct changes *changes);
#define auto_changes __attribute__((cleanup(changes_clear)))

struct rates change_rates(const struct change *change, const struct output_column *column,
			  const struct spans *spans);

/* "new", "gone", or "" if it is in both spans. */
const char *change_state(const struct change *change);

static inline const struct cgperf_row *change_row(const struct change *change)
{
	return change->rows[AFTER] ?: change->rows[BEFORE];
}
