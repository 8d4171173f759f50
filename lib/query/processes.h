/* SPDX-License-Identifier: MIT */
/* Picks the busiest processes of a snapshot, among those of the cgroups that a query names. */
#pragma once

#include "query/members.h"

/* Start from zeros. */
struct process_selector {
	struct process_selection *selection; /* the result */

	struct members members;
	unsigned stage;
	struct process_sum *next;     /* in the table that is being gone through */
	struct process_sum *gathered; /* a table of its own */
	size_t kept, gathered_count;  /* of the single processes */
	struct sort sort;
};

/*
 * Gives the `top` largest processes, and as many of the sums by name of all others. Fails with
 * -EOPNOTSUPP, saying why, if none were kept for that time; and as members_step() does.
 */
int select_processes_step(struct process_selector *selector, const struct query *query,
			  const struct snapshot *snapshot, int64_t *budget, struct error *error);
void process_selector_clear_at(struct process_selector *selector);
