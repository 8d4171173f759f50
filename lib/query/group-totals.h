/* SPDX-License-Identifier: MIT */
/*
 * Totals of groups that never fall. They cannot be sums over the members of today, because cgroups
 * go, get their names late, and are relabelled by a reload. So a *tally* remembers what the last
 * scrape with the same filters saw, and each group grows by what its members have counted since.
 */
#pragma once

#include "query/query.h"

#define TALLIES_MAX 64
#define TALLIES_MAX_BYTES ((size_t)32 << 20)
#define TALLY_KEPT_NS (3600 * NS_PER_S) /* once it is no longer asked for */

/* The latest tally for each set of filters. Start from zeros. */
struct tallies {
	struct tally *list; /* the longest unused first */
	size_t count, bytes;
};

void tallies_clear(struct tallies *tallies);

/* The work of one scrape. Start from zeros. */
struct group_totals {
	struct tally *before, *after;
	int columns[EVENTS_MAX]; /* each event's in `before`, or negative */
	uint64_t *increases;	 /* by row and event */
	size_t *latest_at_depth;
	size_t depth_capacity, next_before;
	struct row_group *next_group;
};

/*
 * Sets the `total` of each group, whose members are rows of a snapshot by path. On success the
 * tallies take the groups, which then live as long as `totals` does. Fails with -ESTALE if another
 * scrape came between, or -EBUSY if there is no room for the tally.
 */
int group_totals_step(struct group_totals *totals, struct tallies *tallies, const char *key,
		      const struct snapshot *snapshot, struct row_group **groups, int64_t *budget,
		      struct error *error);
void group_totals_clear(struct group_totals *totals);
