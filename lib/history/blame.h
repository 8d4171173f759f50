/* SPDX-License-Identifier: MIT */
/* Sums a reader's waits by the paths of waiter and holder. What is not laid on any is `other`. */
#pragma once

#include "history/item.h"
#include "model/cgroup-path.h"

/* Each can be called again after -ENOMEM. `waits` is a table of paths. */

/* A cgroup's own cpu-wait in one interval. It starts as `other`. */
int blame_add_wait(struct pair_table *waits, struct cgroup_path *waiter, uint64_t ns);

/* Moves part of that to a holder. `holder` is NULL if the item names it by its path, or none. */
int blame_apply(struct pair_table *waits, struct cgroup_path *waiter, struct cgroup_path *holder,
		const struct item *item);
