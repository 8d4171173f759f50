/* SPDX-License-Identifier: MIT */
/* Makes one piece of an answer, from a range of intervals to its text, in bounded steps. */
#pragma once

#include "history/by-path.h"
#include "history/replay.h"
#include "history/rollup.h"
#include "query/cursor.h"
#include "query/processes.h"
#include "query/select.h"
#include "query/waits.h"

/* Each piece goes through these in order, and past those that it does not need. */
enum phase {
	PHASE_UNCHOSEN,
	PHASE_READ,
	PHASE_ROLL_UP,
	PHASE_RELEASE,
	PHASE_JOIN,
	PHASE_SELECT,
	PHASE_TOTAL_GROUPS,
	PHASE_SELECT_WAITS,
	PHASE_SELECT_PROCESSES,
	PHASE_MEASURE,
	PHASE_ENCODE,
	PHASE_EXPORT, /* the only one of its pieces */
	PHASE_DISCARD,
};

/* The work on one piece. */
struct piece {
	enum phase phase;
	struct place place; /* the record being read, with a reference; or none */
	uint64_t step;
	struct event_set *events;
	struct rollup rollup;
	struct snapshot *snapshot, *removed;
	struct by_path by_path;
	struct selector selector;
	struct group_totals group_totals;
	struct wait_selector waits;
	struct process_selector processes;
	struct text text;
	size_t encoded, measured_bytes;
	int failure; /* told once the work is discarded; after -ESTALE it is done again instead */
	struct error error;
};

/* The present piece, and what lasts from one to the next. */
struct piece_maker {
	const struct answer_context *context;
	const struct query *query;
	bool only_checks; /* that the query matches something: no text is made */
	struct cursor cursor;
	struct replay replay;
	struct path_table paths; /* for the archive's records, whose names are not the history's */
	struct block *exported;
	struct piece piece;
};

/* Takes now what the piece needs of the present, since reading the archive takes time. */
int piece_prepare(struct piece_maker *maker);

/* Each begins a piece: at the cursor, or of a snapshot made since the last interval. */
void piece_begin(struct piece_maker *maker);
int piece_begin_partial(struct piece_maker *maker, struct snapshot *partial);

/* -EAGAIN until it has either its text or a failure; -EINPROGRESS for the archive to be read. */
int piece_step(struct piece_maker *maker, int64_t *budget);

/* The next steps only discard the work. */
void piece_give_up(struct piece_maker *maker, int failure);

/* Whether it has totals by path, which change once its last interval is no longer the latest. */
bool piece_has_present_totals(const struct piece_maker *maker);

/* Whether another piece will have to be read from the blocks. */
bool piece_is_behind(struct piece_maker *maker);

void piece_clear(struct piece *piece);
