/* SPDX-License-Identifier: MIT */
/* Every cgroup that the kept intervals can name, with what it has counted so far. */
#pragma once

#include "model/cgroup-path.h"
#include "model/interval.h"

#define NO_ROW UINT32_MAX

/* One cgroup, from when it was first tracked until the last interval that has it is forgotten. */
struct life {
	uint32_t index; /* how records name it; reused once it is forgotten */
	uint32_t slot;
	uint32_t row;	 /* NO_ROW, except while a snapshot is being built */
	uint32_t folded; /* as of the latest interval */
	uint64_t id;
	uint64_t serial;	      /* never reused */
	uint64_t first_seq, last_seq; /* the latter is UINT64_MAX while it is tracked */
	bool removed;
	struct life *parent;
	struct place *place;
	struct life *prev, *next; /* among the ended */
	uint64_t *own; /* by event: its own tasks' counts, and its ended children's totals */
};

struct roster {
	size_t event_count;
	struct place_table places;

	/* Below SLOT_ROOT both hold the system, idle and unattributed, which have no place. */
	struct life **by_index, **by_slot;
	size_t index_count, index_capacity, slot_capacity;
	uint32_t *free_indexes;
	size_t free_index_count, free_index_capacity;
	uint64_t serials;

	struct life *
		*tracked; /* parents first; the first `sorted_count` are in the order of rows */
	size_t tracked_count, tracked_capacity, sorted_count;
	size_t folding_count; /* those with `folded` */

	struct life *ended; /* in the order of their ending */
	size_t ended_bytes;
};

int roster_init(struct roster *roster);
void roster_release(struct roster *roster);

/* Applies all but the endings, as of interval `seq`. After -ENOMEM it can be called again. */
int roster_begin_interval(struct roster *roster, struct interval *interval, uint64_t seq);

/* Applies the endings, once the interval's counts have been added. */
void roster_end_interval(struct roster *roster, const struct interval *interval, uint64_t seq,
			 uint64_t clock_ns);

/* Forgets those that ended before interval `seq`. */
void roster_forget(struct roster *roster, uint64_t seq);

/* Changes the events. `source[i]` is the old index of event i, or negative if it is new. */
int roster_set_events(struct roster *roster, const int *source, size_t count);
void roster_clear_totals(struct roster *roster);

/* Those tracked at some time in these intervals, in the order of rows. Free the array. */
struct life **roster_list(struct roster *roster, uint64_t first, uint64_t last, size_t *count);
