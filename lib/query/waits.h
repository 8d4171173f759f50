/* SPDX-License-Identifier: MIT */
/* Picks the largest waits of a snapshot, among those of the cgroups that a query names. */
#pragma once

#include "query/members.h"

/* Start from zeros. */
struct wait_selector {
	struct wait_selection *selection; /* the result */

	struct members members; /* the waiters or, with `holders`, the holders */
	size_t next_pair;
	struct row_group *groups;
	struct pair_table sums; /* with `group_by` or `joined` */
	struct sort sort;
};

/*
 * Gives at most `most`, or all for 0. Fails with -EOPNOTSUPP, saying why, unless the snapshot has
 * cpu-wait for all of its time; and as members_step() does.
 */
int select_waits_step(struct wait_selector *selector, const struct query *query,
		      const struct snapshot *snapshot, uint64_t most, int64_t *budget,
		      struct error *error);
void wait_selector_clear_at(struct wait_selector *selector);
