/* SPDX-License-Identifier: MIT */
/*
 * Goes through the records of a range: first those in the archive, and then any in memory that the
 * archive did not have. It keeps account of the time that has no record.
 */
#pragma once

#include "history/replay.h"
#include "query/range.h"

/* All that has been taken. */
struct progress {
	struct mark mark;
	uint64_t time_ns; /* the latest end; 0 before the first record */
	uint64_t next_seq;
	uint64_t sought_seq; /* the last that memory had lost, and the archive was asked for */
	bool in_memory;
};

/* The records of one piece. */
struct coverage {
	uint64_t records;
	uint64_t first_seq; /* in the last one's instance */
	struct gaps gaps;
	struct author author; /* of the last, unless it is in memory */
	uint64_t earliest_ns;
};

/* Start from zeros, and set the first three. */
struct cursor {
	const struct answer_context *context;
	bool is_series;
	uint64_t present_ns;

	struct range range;
	struct progress progress, before_piece;
	struct coverage coverage;

	struct walk *walk;
	struct run run;
	bool has_run; /* that is what comes after the mark, even if it is nothing */
};

/* Fails with -ENOMEM. */
int cursor_begin(struct cursor *cursor, const struct range *range);
void cursor_clear(struct cursor *cursor);

enum next {
	NEXT_RECORD,
	NEXT_NONE,
	NEXT_UNENDED,	/* an interval that has not ended */
	NEXT_UNREAD,	/* the archive has to be read: see cursor_lend() */
	NEXT_FORGOTTEN, /* memory has dropped a part of a merge meanwhile */
};

/* With NEXT_RECORD, `place` borrows its block until the next call or interval. */
enum next cursor_peek(struct cursor *cursor, struct place *place);

/* For the place that was last peeked at: what lacks between the last record and it. */
struct gaps cursor_gaps(const struct cursor *cursor, const struct place *place);
void cursor_take(struct cursor *cursor, const struct place *place);

/* The coverage is of the records between these two. With NEXT_NONE, the rest is missing. */
void cursor_begin_piece(struct cursor *cursor);
void cursor_end_piece(struct cursor *cursor, enum next next);

/* Goes back to the start of the piece. */
void cursor_rewind(struct cursor *cursor);

/* Takes the intervals in memory up to that one. */
void cursor_skip(struct cursor *cursor, uint64_t seq);

/* The walk leaves the cursor for walk_next(), and comes back. The run's names go in `names`. */
struct walk *cursor_lend(struct cursor *cursor);
int cursor_return(struct cursor *cursor, struct walk *walk, struct name_table *names);

/* What it has read ahead, and can read again. */
size_t cursor_spare_bytes(const struct cursor *cursor);
void cursor_shed(struct cursor *cursor);
