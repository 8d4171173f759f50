/* SPDX-License-Identifier: MIT */
/*
 * What the history has and the archive has not taken yet. It holds on to those blocks, so a disk
 * that is slow, or fails for a while, loses nothing. It does no I/O.
 */
#pragma once

#include "history/history.h"

/* Past this, the oldest blocks go unrecorded. */
#define FEED_BYTES_MAX ((size_t)16 << 20)

/* Start from zeros. */
struct feed {
	struct fed_block *blocks; /* the oldest first */
	uint64_t taken_seq;	  /* the last interval that was written, or given up */
	bool needs_opening;

	uint64_t waiting_ns, lost_ns;
	uint64_t lost_from_ns, lost_to_ns; /* times of the last unbroken loss */
};

/* After each interval that the history has taken. */
void feed_note(struct feed *feed, const struct history *history, const struct author *author);

/* A copy of what is to be written next, as a block or a part. NULL if there is none, or no memory.
 */
struct block *feed_next(const struct feed *feed, const struct history *history);

/* What writer_append() said to the copy that ended with `seq`. */
void feed_settle(struct feed *feed, uint64_t seq, int result);

void feed_clear_at(struct feed *feed);
