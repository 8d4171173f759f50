/* SPDX-License-Identifier: MIT */
/* The events and rows of a snapshot that a reader asked for. */
#pragma once

#include "model/snapshot.h"

#define CGROUP_FILTERS_MAX 128

struct event_choice {
	size_t count;
	uint8_t indices[EVENTS_MAX]; /* into the event set, in its order */
	size_t by;		     /* the event that ranks rows, if the query has `top` */
};

/* The largest first. It borrows from the snapshot. */
struct wait_selection {
	size_t count;
	const struct pair *pairs[];
};

/* It borrows from the snapshot and from the query. */
struct selection {
	struct event_choice events;

	/* The `cgroup` filters that are no globs, and name no row. */
	const char *unmatched[CGROUP_FILTERS_MAX];
	size_t unmatched_count;

	size_t row_count;
	const struct row *rows[]; /* in the snapshot's order, or ranked if the query has `top` */
};
