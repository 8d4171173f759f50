/* SPDX-License-Identifier: MIT */
/*
 * Reads the snapshots around the one that is shown, for the timeline and the trends, without
 * holding up the screen. Both divide time into *marks* of one length, numbered from the epoch.
 */
#pragma once

#include "top/source/source.h"

struct marks {
	int64_t first, last;
};

/* Those that a snapshot is of. There is at least one. */
struct marks marks_of(const struct cgperf_snapshot *snapshot, uint64_t mark_ns);
/* The one that has its middle. */
int64_t mark_of(const struct cgperf_snapshot *snapshot, uint64_t mark_ns);

/* Start from zeros. */
struct earlier {
	bool reading;
	struct cgperf_stream *history;

	/* A recording is read backwards. */
	const struct recording *recording;
	size_t line, lines_left, bytes_left;
};

/* Adds the time to `query`. If that fails, there is just nothing to read. */
void earlier_open(struct earlier *earlier, const struct source *source, struct query_list *query,
		  struct marks marks, uint64_t mark_ns);
void earlier_close(struct earlier *earlier);

/* The next snapshot if one is at hand, or NULL. It closes itself after the last. */
struct cgperf_snapshot *earlier_next(struct earlier *earlier);
