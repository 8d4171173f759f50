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
 * Gives an empty block the opening that goes on from the catalog's last interval. If the block has
 * other `restarts` than the catalog, totals begin at 0. Fails with -ENOMEM.
 */
int record_opening(struct block *block, const struct catalog *catalog);

/* Puts a cgroup into the tree, or gives it its name: `kind` says which. Fails with -ENOMEM. */
int record_cgroup(struct block *block, enum change_kind kind, const struct cgroup_entry *entry);

/* Puts a blame whose holder has only a path. Fails with -ENOMEM. */
int record_gone_blame(struct block *block, const struct blame *blame,
		      const struct cgroup_path *holder);

/* What a block says of an interval, but for where its items end. */
struct record record_of(const struct interval *interval, uint64_t seq);

/* Appends all of an interval's changes but the endings. After -ENOMEM it can be called again. */
int record_changes(struct bytes *changes, struct interval *interval);

/* Appends those changes, the counts and the endings; or fails, and appends nothing. */
int record_interval(struct block *block, const struct bytes *changes,
		    const struct interval *interval, uint64_t seq, struct gone_cgroup *gone);
