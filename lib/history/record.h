/* SPDX-License-Identifier: MIT */
/* Writes blocks: an opening from a catalog, and a record from each interval. */
#pragma once

#include "history/catalog.h"
#include "history/gone.h"

/*
 * The columns for counting `events` from now on: those first, and then the catalog's others, so
 * that they keep their totals. NULL if out of memory.
 */
struct event_set *record_columns(const struct catalog *catalog, const struct event_set *events);

/*
 * A block that goes on from the catalog's last interval, with the first `counted` of `columns`
 * counted. If `restarts` is not the catalog's, totals begin at 0. NULL if out of memory.
 */
struct block *record_opening(const struct catalog *catalog, struct event_set *columns,
			     size_t counted, uint64_t restarts);

/* Appends all of an interval's changes but the endings. After -ENOMEM it can be called again. */
int record_changes(struct items *changes, struct interval *interval);

/* Appends those changes, the counts and the endings; or fails, and appends nothing. */
int record_interval(struct block *block, const struct items *changes,
		    const struct interval *interval, struct gone_cgroup *gone);
