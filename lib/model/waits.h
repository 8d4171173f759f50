/* SPDX-License-Identifier: MIT */
/* Time that tasks spent not running though they wanted to, and who is to blame for it. */
#pragma once

#include "common/util.h"

/* The event that blame adds up to. */
#define CPU_WAIT_EVENT "cpu-wait"

/* Only the largest pairs of an interval are kept, and only so many in a merger of intervals. */
#define INTERVAL_PAIRS_MAX 1024
#define MERGED_PAIRS_MAX 131072

/* Who held the CPU during a wait. */
enum holder_kind {
	HOLDER_CGROUP,
	HOLDER_IDLE,
	HOLDER_UNKNOWN,
	HOLDER_OTHER, /* pairs that were too small to keep */
};

/* A waiter or a holder, by whatever the table's user knows cgroups by. Start from zeros. */
union party {
	uint64_t number;
	struct cgroup_path *path;
	const struct row_group *group;
};

struct pair {
	union party waiter,
		holder; /* the waiter is never 0; the holder is, unless it is a cgroup */
	enum holder_kind kind;
	uint64_t ns;
};

/* With no time yet. It takes no references. */
static inline struct pair pair_of_paths(struct cgroup_path *waiter, enum holder_kind kind,
					struct cgroup_path *holder)
{
	struct pair pair = { .kind = kind };

	pair.waiter.path = waiter;
	pair.holder.path = holder;
	return pair;
}

/* For a pair of paths: the holder's path, or the word for its kind. */
const char *pair_holder_text(const struct pair *pair);

/* Pairs in the order of their first appearance, with an index. Start from zeros. */
struct pair_table {
	struct pair *pairs;
	size_t count, capacity;
	uint32_t *index; /* twice `capacity` entries: a pair's position plus one, or 0 */
};

/* The table's pair with those parties, or NULL. */
struct pair *pair_find(const struct pair_table *table, const struct pair *key);

/* Adds a pair that it does not have. NULL if out of memory. Earlier pointers may now be stale. */
struct pair *pair_insert(struct pair_table *table, const struct pair *pair);

void pair_table_clear(struct pair_table *table);

/* For a table of paths, which has a reference to each. */
void pair_table_clear_paths(struct pair_table *table);
