/* SPDX-License-Identifier: MIT */
/* Which cgroups have their own counters: as many as descriptors allow, the shallower first. */
#pragma once

#include "engine/native/meter.h"

/* The top of a hierarchy needs no counters: those of the system are its own. */
#define TOP_CGROUP_ID 1

/* Start from zeros and the first four. */
struct metered {
	const struct engine_context *context;
	unsigned cpu_limit;
	const struct event_specs **specs; /* by CPU; NULL unless it is armed */
	struct meter *system;		  /* by CPU; open while it is armed */

	size_t count, most; /* of cgroups with counters */
	size_t descriptors_each;
	size_t left_out;   /* for want of descriptors, by the last metered_make_room() */
	uint64_t refusals; /* failures to open a cgroup's counters, other than that it was gone */
};

/* NULL unless the cgroup has counters on that CPU. */
struct meter *metered_find(const struct node *node, unsigned cpu);

/* The meter that counts all that this cgroup's does: an ancestor's, or else the system's. */
struct meter *metered_above(const struct metered *metered, const struct node *node, unsigned cpu);

/* For tree_observer. */
bool metered_admit(struct metered *metered, struct node *node);
void metered_release(struct metered *metered, struct node *node);

/* Has every cgroup count `specs` on that CPU, or gives the cgroup up. Only the root can fail. */
int metered_arm(struct metered *metered, unsigned cpu, const struct event_specs *specs,
		struct error *error);
void metered_disarm(struct metered *metered, unsigned cpu);

/* Gives up deep cgroups for shallower ones that wait. Call it straight after reading them. */
void metered_make_room(struct metered *metered);
