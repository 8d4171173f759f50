/* SPDX-License-Identifier: MIT */
/* Where a reader gets its blocks from, and how it finds intervals in them by time. */
#pragma once

#include "history/span.h"
#include "model/cgroup-path.h"

struct block_source {
	uint64_t oldest, latest;  /* intervals count from 1, and both are 0 before the first */
	struct event_set *events; /* those of the latest */
	struct path_table *paths;

	/* The block that has an interval, borrowed; or NULL. */
	struct block *(*find)(const struct block_source *source, uint64_t seq);

	/* If intervals are still being added: it has the latest at hand, with no replay. */
	struct history *live;
};

/* The record of an interval from `oldest` to `latest`. */
const struct record *source_record(const struct block_source *source, uint64_t seq);

/* The interval that covers a time since the epoch, or 0. */
uint64_t source_find_time(const struct block_source *source, uint64_t time_ns);

/*
 * The first of the intervals up to `last` that fill `*window_ns`, with `slack_ns` as in a span.
 * Leaves in `*window_ns` what the kept intervals are too few to fill.
 */
uint64_t source_find_window(const struct block_source *source, uint64_t last, uint64_t slack_ns,
			    uint64_t *window_ns);

/* The first and the last interval of a span, if it has any. */
bool source_find_span(const struct block_source *source, const struct span *span, uint64_t *first,
		      uint64_t *last);
