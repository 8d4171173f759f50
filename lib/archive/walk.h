/* SPDX-License-Identifier: MIT */
/*
 * Finds the archive's records for a query, in order, with no count left out or taken twice. It
 * takes the finest that are kept; but in a long span, whole minutes and hours come from their
 * summaries.
 *
 * A walk holds no file, so it can be handed to the thread that does the reading.
 */
#pragma once

#include "archive/store.h"
#include "history/span.h"

/* Summaries stand in for finer records in a span that is this many times as long as they are. */
#define SUMMARIES_IN_SPAN 20

enum wish_kind {
	WISH_SPAN,   /* all records with those times, however often the clock went over them */
	WISH_WINDOW, /* what came in `window_ns` before the end; for 0, the record at the end */
	WISH_SINCE,  /* what came after `since`, in the instance of the end */
};

struct wish {
	enum wish_kind kind;
	struct span span; /* unless it is WISH_SPAN, only `to_ns` and `slack_ns` count */
	bool has_at;	  /* `to_ns` is to be looked for; otherwise it is of the present era */
	uint64_t window_ns, since;
	char instance[INSTANCE_SIZE]; /* that of the end, if it is known */

	enum level coarsest; /* that may stand in for finer records */
	bool however_short;  /* and whatever the span's length */
	struct steps steps;  /* which no summary is to cross; or zeros */
};

/* The last record that was taken. Its instance is empty before the first. */
struct mark {
	char instance[INSTANCE_SIZE];
	uint64_t seq, clock_ns;
};

static inline bool mark_leads_to(const struct mark *mark, const char *instance,
				 const struct record *record)
{
	return record->first_seq == mark->seq + 1 && streq(mark->instance, instance);
}

/* Records that are to be taken one after another. */
struct run {
	struct block *block; /* NULL if there are no more */
	size_t index, end;
	enum level level;
	uint64_t
		resolution_ns; /* the length of the finest records of that time, if not intervals */
	uint64_t from_ns;      /* the time at which the wish begins, as the clock then stood */
};

/* Allocate it with zeros, and set `wish`. */
struct walk {
	struct wish wish;
	struct mark mark; /* the caller keeps it up to date */
	struct run run;	  /* the result, to be taken */
	bool failed;	  /* whoever should have found it sets this, if that could not be done */

	bool resolved, hopeless;
	struct span clocks;
	struct mark start; /* for WISH_SINCE */
	struct block *loaded[LEVELS];
	uint64_t loaded_after_ns[LEVELS];
};

/* Finds the run after the mark. On failure there is none, and the store's database says why. */
int walk_next(struct walk *walk, struct store *store);

/* What it keeps so as not to read it again, and can do without. */
size_t walk_spare_bytes(const struct walk *walk);
void walk_forget(struct walk *walk);

void walk_free(struct walk *walk);
DEFINE_CLEANUP(struct walk *, walk_free)
