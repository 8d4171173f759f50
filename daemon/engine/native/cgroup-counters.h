/* SPDX-License-Identifier: MIT */
/* Which cgroups have their own counters: as many as descriptors allow, the shallower first. */
#pragma once

#include "engine/native/cpu-counters.h"

/* Start from zeros and the first three. */
struct cgroup_counters {
	const struct engine_context *context;
	unsigned cpu_limit;
	struct cpu_counters *system; /* by CPU; open while it is armed */

	size_t count, most; /* of cgroups with counters */
	size_t descriptors_each;
	size_t left_out; /* for want of descriptors, by the last cgroup_counters_make_room() */
	uint64_t open_failures; /* of cgroups that still existed */
};

/* NULL unless the cgroup has counters on that CPU. */
struct cpu_counters *cgroup_counters_find(const struct node *node, unsigned cpu);

/* The counters that include all of this cgroup's: an ancestor's, or else the system's. */
struct cpu_counters *cgroup_counters_above(const struct cgroup_counters *cgroups,
					   const struct node *node, unsigned cpu);

/* For tree_observer. */
bool cgroup_counters_admit(struct cgroup_counters *cgroups, struct node *node);
void cgroup_counters_release(struct cgroup_counters *cgroups, struct node *node);

/* After the system: has each cgroup count `specs`, or gives it up. Only the root can fail. */
int cgroup_counters_arm(struct cgroup_counters *cgroups, unsigned cpu,
			const struct event_specs *specs, struct error *error);
void cgroup_counters_disarm(struct cgroup_counters *cgroups, unsigned cpu);

/* Gives up deep cgroups for shallower ones that wait. Call it straight after reading them. */
void cgroup_counters_make_room(struct cgroup_counters *cgroups);
