/* SPDX-License-Identifier: MIT */
/* Applies a query's filters to a snapshot. */
#pragma once

#include "history/snapshot.h"
#include "query/query.h"

/* What the globs of one query may cost on one snapshot, in characters compared. */
#define SELECT_STEPS_MAX 30000000

struct event_choice {
	size_t count;
	uint8_t indices[EVENTS_MAX]; /* into the event set, in its order */
	size_t by;		     /* the event that ranks rows, if the query has `top` */
};

/* Fails with -EINVAL if the query names an event that is not in the set. */
int select_events(const struct query *query, const struct event_set *events,
		  struct event_choice *choice, struct error *error);

/* It borrows from the snapshot and from the query. */
struct selection {
	struct event_choice events;

	/* The `cgroup` filters that are no globs, and name no row. */
	const char *unmatched[QUERY_CGROUPS_MAX];
	size_t unmatched_count;

	size_t row_count;
	const struct row *rows[]; /* in the snapshot's order, or ranked if the query has `top` */
};

/* The caller frees the selection. Fails with -EINVAL for unknown events and costly globs. */
int select_rows(const struct query *query, const struct snapshot *snapshot,
		struct selection **selection, struct error *error);

/* Returns -ENOENT, with what is nearest to it, if some filter is unmatched. */
int selection_check_matched(const struct selection *selection, const struct snapshot *snapshot,
			    struct error *error);
