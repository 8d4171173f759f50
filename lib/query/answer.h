/* SPDX-License-Identifier: MIT */
/*
 * Answers a query about intervals from any source of blocks, a bounded step at a time. It does no
 * I/O and reads no clock. The whole of it is:
 *
 *	while ((r = answer_step(answer, &text, &error)) > ANSWER_FINISHED)
 *		if (r == ANSWER_PIECE)
 *			print the text, and clear it;
 *		else if (r == ANSWER_WAITING)
 *			wait for an interval, or stop;
 *		else if (r == ANSWER_READING)
 *			lend the walk to walk_next(), and return it;
 */
#pragma once

#include "archive/walk.h"
#include "query/context.h"

/* Borrows both. `present_ns` is the time since the epoch. NULL if out of memory. */
struct answer *answer_new(const struct answer_context *context, const struct query *query,
			  uint64_t present_ns);
void answer_free(struct answer *answer);
DEFINE_CLEANUP(struct answer *, answer_free)

/* A step of answer_free(), which needs the query no more. -EAGAIN until the pointer is NULL. */
int answer_abandon(struct answer **answer);

/* An answer is one piece of text, or a *series* of them, with one for each interval. */
enum answer_progress {
	ANSWER_FINISHED,
	ANSWER_WORKING,
	ANSWER_WAITING, /* for an interval that has not ended */
	ANSWER_READING, /* the archive has to be read */
	ANSWER_BEGUN,	/* a series has been checked, and will not be refused */
	ANSWER_CHOSEN,	/* it knows which piece comes next: see answer_key() */
	ANSWER_PIECE,	/* and the caller has the text */
};

/* Does about a millisecond of work. Returns its progress, or a negative errno, which is final. */
int answer_step(struct answer *answer, struct text *text, struct error *error);

/*
 * After ANSWER_READING. Any thread may have the walk meanwhile, and the answer may be freed but not
 * stepped. If the walk has failed, the answer goes on without the archive where it can show that.
 */
struct walk *answer_lend_walk(struct answer *answer);
int answer_return_walk(struct answer *answer, struct walk *walk, struct error *error);

/* For `now`, before the first step: the snapshot to answer from, made since the last interval. */
int answer_use_partial(struct answer *answer, struct snapshot *partial);

/*
 * The key of the piece that was chosen last, or NULL. Pieces with one key have the same bytes,
 * whoever asked, so a caller that has them already can skip the piece.
 */
const char *answer_key(const struct answer *answer);
void answer_skip(struct answer *answer);

enum answer_next {
	ANSWER_NEXT_NONE,
	ANSWER_NEXT_UNENDED,
	ANSWER_NEXT_LATEST, /* which is at hand */
	ANSWER_NEXT_PAST,
};

/* Between pieces: what the next is of. */
enum answer_next answer_next(struct answer *answer);

/* Between pieces: what it holds to make the next one sooner, which it can do without. */
size_t answer_spare_bytes(const struct answer *answer);

/* Frees that. Any work on the present piece is dropped and done again, by the next steps. */
void answer_rewind(struct answer *answer);
