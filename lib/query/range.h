/* SPDX-License-Identifier: MIT */
/* Works out which intervals a query asks for: those in memory, and what to ask the archive. */
#pragma once

#include "archive/walk.h"
#include "query/context.h"

struct range {
	uint64_t first, last; /* in memory; there are none if `last` is lower */
	uint64_t latest;      /* when they were chosen */
	bool follows_since;   /* those before `first`, back to `wish.since`, were wanted too */

	/* What is asked for, so that what lacks can be told. An end is 0 where nothing can lack. */
	struct span span;
	bool by_time; /* only intervals with those times are wanted */

	bool reaches_back; /* into the archive, which is then read first */
	struct wish wish;
};

/* Fails with -EAGAIN if it takes an interval that has not ended. */
int range_choose(const struct answer_context *context, const struct query *query,
		 uint64_t present_ns, struct range *range, struct error *error);

/* For a range that has turned out to be empty. Returns -ENOENT. */
int range_refuse(const struct answer_context *context, const struct range *range,
		 uint64_t present_ns, struct error *error);

/* Whether the interval after one that ended at that time may still be in progress. */
bool is_recent(const struct answer_context *context, uint64_t end_ns, uint64_t present_ns);
