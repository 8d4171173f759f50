/* SPDX-License-Identifier: MIT */
/* Chooses the intervals that a query asks for. */
#pragma once

#include "history/source.h"
#include "query/query.h"

/* Intervals that make one snapshot. */
struct range {
	uint64_t first, last;
	uint64_t missed; /* wanted before `first`, but gone */
};

/* Fails with -ENOENT if `since` is later than the latest interval. */
int range_check_since(const struct block_source *source, const struct query *query,
		      struct error *error);

/* For `since`, `window` and `at`. The source must have an interval. */
int range_choose(const struct block_source *source, const struct query *query, uint64_t present_ns,
		 struct range *range, struct error *error);
