/* SPDX-License-Identifier: MIT */
/* Decides how the hooks get each event on one CPU, and where they put it. */
#pragma once

#include "counters/counter.h"
#include "engine/bpf/bank.h"

/* Where each event is among the sources of a plan, and in its accounts. */
struct plan_map {
	struct layout layout;
	int sources[EVENTS_MAX]; /* by event, or NO_SOURCE */
};

/*
 * Plans for the counters in `set`. `old` and `running` describe the plan in force, whose handles
 * are left alone; they have no sources if there is none.
 */
void plan_make(struct plan *plan, struct plan_map *map, const struct counter_set *set,
	       const int *kept_from, const struct plan *running, const struct plan_map *old,
	       bool reads_runqueue);

/* Whether the scheduler's count of switches stands for this event, in place of a counter. */
bool plan_takes_from_runqueue(const struct event_spec *spec);

bool plan_uses_handle(const struct plan *plan, unsigned handle);

/* Restates an old map in terms of the new events, for the accounts that it has yet to fill. */
void plan_map_follow(struct plan_map *map, const int *kept_from, size_t event_count);
