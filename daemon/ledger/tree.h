/* SPDX-License-Identifier: MIT */
/*
 * The cgroups that exist, by id, as the counting thread knows them. A cgroup is *tracked* if it has
 * a row of its own. Past the limits it is *folded*: known, but charged to a tracked ancestor.
 */
#pragma once

#include "common/hash.h"
#include "model/interval.h"
#include "model/status.h"

/* Limits on tracked cgroups besides their number: one path, and all paths, before escaping. */
#define TREE_PATH_MAX (64 << 10)
#define TREE_PATHS_MAX (32 << 20)

/* How many cgroups are known, folded, beyond those that can be tracked. */
#define TREE_FOLDED_MAX 131072

/* Read-only outside this folder, but for `userdata` and `watch`. */
struct node {
	UT_hash_handle by_id; /* next to all else that a charge reads */
	uint64_t id;
	uint32_t slot; /* 0 unless tracked */
	struct node *parent, *children, *prev, *next;
	const char *name;
	unsigned depth;
	size_t path_length;
	bool removed;	/* from the kernel; it stays here until its last counts are handed over */
	void *userdata; /* the engine's */
	int watch;	/* inotify's descriptor for it, or 0 */

	uint32_t folded, folded_told;
	uint64_t removed_cut, held_cut, seen_scan;
	bool named, leaving, dropping, retired;
	struct node *next_leaving;
	struct name_key *key;
	UT_hash_handle by_name;
};

/* For an engine that needs something for each cgroup. Any of these may be NULL. */
struct tree_observer {
	/* Returning false leaves it folded; it is offered again at each tick, shallowest first. */
	bool (*admit)(void *userdata, struct node *node);
	/* The node leaves the tree: it has been handed over as removed, or the tree is freed. */
	void (*forget)(void *userdata, struct node *node);
	void *userdata;
};

struct tree *tree_new(uint64_t root_id, size_t max_tracked);
void tree_free(struct tree *tree);
DEFINE_CLEANUP(struct tree *, tree_free)

/* The observer is copied; NULL ends it, and clears every `userdata`. The root is never offered. */
void tree_observe(struct tree *tree, const struct tree_observer *observer);

struct node *tree_root(struct tree *tree);
struct node *tree_find(struct tree *tree, uint64_t id);

/* Has the CPU load what tree_find() will read, without waiting for that. */
void tree_prefetch(struct tree *tree, uint64_t id, bool again);

/* The child of that name that has not been removed, or NULL. */
struct node *tree_child(struct tree *tree, const struct node *parent, const char *name);

/* Walks the subtree of `top`, parents first, removed nodes included. */
struct node *tree_next(const struct node *top, const struct node *node);
#define tree_for_each(each, top) \
	for (struct node *each = (top); each; each = tree_next((top), each))

/*
 * Notes that a cgroup exists, and has this name now. Of two with one name, the one with the lower
 * id is taken as removed. Returns -ENOENT if the parent is unknown, which is so outside the visible
 * tree. After -ENOMEM or -ENOSPC, tree_wants_scan() is true.
 */
int tree_add(struct tree *tree, uint64_t id, uint64_t parent_id, const char *name);

/* Notes that a cgroup is gone, and so is everything below it. An unknown id is ignored. */
void tree_remove(struct tree *tree, uint64_t id);

/* Stops tracking a cgroup that has no tracked children, when this interval ends. */
void tree_drop(struct tree *tree, struct node *node);

/*
 * Between these, tree_add() every cgroup that exists. The end admits them shallowest first and, if
 * the scan was complete, removes those that were not seen.
 */
void tree_scan_begin(struct tree *tree);
void tree_scan_end(struct tree *tree, bool complete);

/* Some cgroups may have come or gone unnoticed. Beginning a scan clears this. */
void tree_request_scan(struct tree *tree);
bool tree_wants_scan(const struct tree *tree);

/*
 * Call before flushing the CPUs. Only cgroups removed before the last cut are reported as removed,
 * because an exiting task can outlast its cgroup. tree_hold() keeps one that a CPU is still in.
 */
void tree_cut(struct tree *tree);
void tree_hold(struct tree *tree, uint64_t id);

/* For qsort() on pointers to nodes: by depth, then by age. */
int tree_shallowest_first(const void *a, const void *b);

/* The slot of the node, or of its nearest tracked ancestor. */
uint32_t tree_slot(const struct node *node);

/* Moves the changes so far into `interval`. Unless that is partial, retires what was removed. */
int tree_hand_over(struct tree *tree, struct interval *interval);

size_t tree_folded(const struct tree *tree);
void tree_stats(const struct tree *tree, struct stats *stats);
