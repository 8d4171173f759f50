/* SPDX-License-Identifier: MIT */
/* The cgroups whose waits or processes a query asks for: whole subtrees, by `cgroup` and `label`.
 */
#pragma once

#include "query/select.h"

/* Start from zeros. */
struct members {
	uint64_t time_ns; /* for which their tasks ran */

	struct query *filters;
	struct selector rows;
	size_t next_row;
	struct pair_table paths; /* as a set */
};

/* Fails as select_step() does, and with -ENOENT for a path that the snapshot lacks. */
int members_step(struct members *members, const struct query *query,
		 const struct snapshot *snapshot, int64_t *budget, struct error *error);
bool members_have(const struct members *members, struct cgroup_path *path);
void members_clear(struct members *members);
