/* SPDX-License-Identifier: MIT */
/* Applies a query's filters to a snapshot, and then groups, ranks and lays out what is left. */
#pragma once

#include "query/rank.h"
#include "query/screen.h"

/* What the globs of one query may cost on one snapshot, in characters compared. */
#define SELECT_STEPS_MAX 30000000

/* Start from zeros. */
struct selector {
	struct selection *selection; /* the result */
	struct row_group *groups;    /* all of them, whatever `active` and `top` leave */

	struct matcher *matcher;
	struct row_group *next_group;
	struct ranking ranking;
	struct screenful screen;
	bool done;
};

/* Fails with -EINVAL for unknown events and costly globs. `metrics` may be NULL. */
int select_step(struct selector *selector, const struct query *query,
		const struct snapshot *snapshot, const struct metric_set *metrics, int64_t *budget,
		struct error *error);
void selector_clear_at(struct selector *selector);

/* Returns -ENOENT, with what is nearest to it, if some filter is unmatched. */
int selection_check_matched(const struct selection *selection, const struct snapshot *snapshot,
			    struct error *error);
