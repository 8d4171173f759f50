/* SPDX-License-Identifier: MIT */
/*
 * What a reader of blocks knows after some interval: the cgroups, their totals, and their sums over
 * the latest intervals. It trusts no item.
 */
#pragma once

#include "common/budget.h"
#include "history/item.h"
#include "model/snapshot.h"

/* A cgroup, from its first interval to its last; or system, idle or unattributed. */
struct cgroup_entry {
	uint64_t *totals;    /* by column: of its own tasks and its ended children */
	struct amount *sums; /* by column; NULL until it has run */
	uint64_t sum;	     /* unless this is the catalog's, the sums read 0 */
	uint64_t time_ns;    /* for which it ran; this and the next two are among the sums */
	struct folding folding;
	bool renamed, refolded;
	bool ended, removed;
	uint32_t folded;
	uint32_t breaks; /* the catalog's, when it ended */

	uint32_t slot, children;
	uint32_t row, first_slot; /* while a snapshot or a summary is being made */
	uint64_t id, serial;
	struct cgroup_entry *parent;
	struct cgroup_path *path; /* NULL unless it is a cgroup */
};

struct column_state {
	uint64_t intervals; /* of those summed, how many have it */
	bool measured;	    /* at any time so far */
};

/* What a record is read for. */
enum record_use {
	RECORD_SKIP,  /* to get past it, before a sum */
	RECORD_FIRST, /* to begin a sum */
	RECORD_MORE,  /* to add to one */
	RECORD_PASS,  /* to get past it, and keep the sum */
};

/* Start from zeros, and set `paths`. */
struct catalog {
	struct path_table *paths;
	bool keeps_paths; /* it is the one that keeps the paths' live counts and removed totals */

	/* The reader sets these two, and takes the tables. */
	bool sums_waits, sums_processes;
	struct pair_table waits;
	struct process_sum *processes;

	struct event_set *columns;
	struct column_state states[COLUMNS_MAX];
	uint64_t restarts;

	enum record_use use;		 /* of the record being read */
	uint64_t sum;			 /* counts the sums that were begun */
	struct snapshot_heading heading; /* of the sum; but `seq` is the last interval read */
	uint64_t intervals;		 /* how many are summed */
	uint64_t elapsed_ns, counted_ns; /* of those summed */
	uint64_t clock_ns;		 /* of all that were read: no clock step moves it */
	uint64_t imbalance[EVENTS_MAX];	 /* in the last: the system's raw count, less the parts' */

	struct cgroup_entry **by_slot;
	size_t slot_count, slot_capacity;

	/* The cgroups, parents first. Those that ended stay for as long as they are summed. */
	struct cgroup_entry **entries;
	size_t count, capacity, ended_count;
	bool sorted; /* in the order of rows */
	uint64_t serials;

	/* After a break: those that lived before it, by id and path. */
	struct cgroup_entry **absent;
	size_t absent_count;
	uint32_t breaks;
};

/* Frees it all, in steps. */
int catalog_release(struct catalog *catalog, int64_t *budget);

/* Takes up a block's columns. Those that it shares with the last keep their totals and sums. */
int catalog_enter_block(struct catalog *catalog, const struct block *block);

/*
 * For a sum that goes on with a block that does not follow the last. All cgroups count as removed,
 * until that block has one with the same id and path.
 */
int catalog_break(struct catalog *catalog);

/* Around the items of each record. */
void catalog_begin_record(struct catalog *catalog, const struct record *record, enum record_use use,
			  int64_t *budget);
void catalog_end_record(struct catalog *catalog, const struct block *block,
			const struct record *record);

/* -EBADMSG if it does not fit what came before. After -ENOMEM it can be applied again. */
int catalog_apply(struct catalog *catalog, const struct block *block, const struct item *item);

/* Adds the sums of one that has ended to its parent's. Fails with -ENOMEM. */
int catalog_fold(struct catalog *catalog, struct cgroup_entry *entry);

static inline bool catalog_has_sums(const struct catalog *catalog, const struct cgroup_entry *entry)
{
	return entry->sum == catalog->sum;
}

/* How many descendants are charged to its sums. */
static inline uint32_t entry_folded(const struct catalog *catalog, const struct cgroup_entry *entry)
{
	if (!catalog_has_sums(catalog, entry))
		return entry->folded;
	return (uint32_t)MIN((uint64_t)MAX(entry->folded, entry->folding.untracked) +
				     entry->folding.gone,
			     UINT32_MAX);
}
