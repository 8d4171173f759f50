/* SPDX-License-Identifier: MIT */
/* The events and rows of a snapshot that a reader asked for. */
#pragma once

#include "model/group.h"
#include "model/layout.h"

#define CGROUP_FILTERS_MAX 128

struct event_choice {
	size_t count;
	uint8_t indices[EVENTS_MAX]; /* into the event set, in its order */
	/* What ranks rows, if the query has `top`: that event, or else the metric that it names. */
	size_t by;
	bool by_metric;
};

/* The largest first: pairs of paths, which are the snapshot's, or pairs of groups. */
struct wait_selection {
	size_t count;
	const struct pair *pairs[];
};

/* The largest first. With `last_ns` in place of the last one's time, they and the rest make `ns`.
 */
struct process_selection {
	uint64_t ns, last_ns, rest_ns;
	size_t count;
	struct process_sum *sums[];
};

/* It borrows from the snapshot and from the query. */
struct selection {
	struct event_choice events;

	/* The `cgroup` filters that are no globs, and name no row. */
	const char *unmatched[CGROUP_FILTERS_MAX];
	size_t unmatched_count;

	/* With `top`, `own` or `layout`: by the snapshot's rows, whether `depth` cut a child off.
	 */
	bool *cut_off;

	const struct layout *layout; /* with `layout`: `rows` are those of its window */

	/* In the snapshot's order, or ranked if the query has `top`. With `group_by`, of groups. */
	size_t row_count;
	const struct row *rows[];
};

static inline bool selection_is_cut_off(const struct selection *selection,
					const struct snapshot *snapshot, const struct row *row)
{
	return row->path && selection->cut_off && selection->cut_off[row - snapshot->rows];
}

/* What a row stands for in a list: its own tasks, and any descendants that are not listed. */
static inline const struct amount *selection_own_amounts(const struct selection *selection,
							 const struct snapshot *snapshot,
							 const struct row *row)
{
	return selection_is_cut_off(selection, snapshot, row) ? row->delta : row->self;
}
