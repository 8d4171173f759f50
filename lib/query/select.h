/* SPDX-License-Identifier: MIT */
/* Applies a query's filters to a snapshot. */
#pragma once

#include "common/sort.h"
#include "query/query.h"

/* What the globs of one query may cost on one snapshot, in characters compared. */
#define SELECT_STEPS_MAX 30000000

/* Fails with -EINVAL if the query names an event that is not in the set. */
int select_events(const struct query *query, const struct event_set *events,
		  struct event_choice *choice, struct error *error);

/* Start from zeros. */
struct selector {
	struct selection *selection; /* the result */
	struct matcher *matcher;
	struct sort sort;
};

/* Fails with -EINVAL for unknown events and costly globs. */
int select_step(struct selector *selector, const struct query *query,
		const struct snapshot *snapshot, int64_t *budget, struct error *error);
void selector_clear_at(struct selector *selector);

/* Returns -ENOENT, with what is nearest to it, if some filter is unmatched. */
int selection_check_matched(const struct selection *selection, const struct snapshot *snapshot,
			    struct error *error);
