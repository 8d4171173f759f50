/* SPDX-License-Identifier: MIT */
/* Makes a snapshot of what a catalog has summed: puts the cgroups in order, and adds up the tree.
 */
#pragma once

#include "common/sort.h"
#include "history/catalog.h"

/* Start from zeros. */
struct rollup {
	struct snapshot *snapshot; /* the result, to be taken */
	struct sort sort;
	int columns[EVENTS_MAX]; /* of each of its events, or negative */
	size_t added_up;	 /* rows, from the last */
};

/*
 * The snapshot has the `current` events, even those that were not counted at the time, and after
 * them any others that were.
 */
int rollup_step(struct rollup *rollup, struct catalog *catalog, const struct event_set *current,
		int64_t *budget);
void rollup_clear_at(struct rollup *rollup);
