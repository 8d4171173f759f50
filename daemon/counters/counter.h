/* SPDX-License-Identifier: MIT */
/* Asking for a counter. The privileged helper opens it, and builds the attributes itself. */
#pragma once

#include "events/spec.h"
#include "model/amount.h"

enum counter_role {
	COUNTER_EVENT, /* a configured event; read() gives a struct reading */
	COUNTER_CLOCK, /* cpu-clock, likewise */
	/* The ring engine's: see ring-attr.h. */
	COUNTER_RING_LEADER,
	COUNTER_RING_PROBE,
	COUNTER_RING_EVENT,
	COUNTER_RING_NAMES,
	COUNTER_ROLES,
};

/* The `argument` of a COUNTER_EVENT that is to count only once it is enabled. */
#define COUNTER_DISABLED 1

struct counter_request {
	enum counter_role role;
	const struct event_spec *spec; /* for COUNTER_EVENT and COUNTER_RING_EVENT */
	size_t part;
	unsigned cpu;
	int group_fd, cgroup_fd; /* -1 for none */
	uint32_t argument;	 /* for each role to define; untrusted in the helper */
};

struct opener {
	/* Returns a descriptor, or a negative errno. */
	int (*open)(void *userdata, const struct counter_request *request);
	void *userdata;
};

/* The indexes of a group's members. An event without braces is a group of one. */
#define group_for_each(i, list, first) \
	for (size_t i = (first); i < (list)->count && (list)->specs[i].leader == (first); i++)

/* Opens it in this process. */
int counter_open(const struct counter_request *request);

/* Asks the opener for a CPU's cpu-clock. */
int counter_open_clock(const struct opener *opener, unsigned cpu, struct error *error);

/* -EBUSY for a pinned event that is off the PMU. */
int counter_read(int fd, struct reading *reading);

/* The part of an event that cgroups own on this CPU; -ENOENT if none, or if it is unsupported. */
int counter_part(const struct event_spec *spec, unsigned cpu);

/* Whether it needs a PMU, or is in a group with an event that does. */
bool counter_may_be_multiplexed(const struct event_specs *specs, size_t event);

/* The index in `specs` of the event that can keep `spec`'s counters over a reload, or -ENOENT. */
int counter_successor(const struct event_spec *spec, const struct event_specs *specs);

/* One descriptor for each event that cgroups own, on one CPU. */
struct counter_set {
	const struct event_specs *specs; /* borrowed; NULL while it is empty */
	int fds[EVENTS_MAX];		 /* -1 where the event is not counted on this CPU */
};

/*
 * Makes the set count `specs`, with their groups. Groups that stay are kept: `kept_from[i]` is
 * the old index of event i, or -1 if it is new. On failure the set is as it was.
 */
int counter_set_update(struct counter_set *set, const struct event_specs *specs, unsigned cpu,
		       int cgroup_fd, const struct opener *opener, int kept_from[EVENTS_MAX],
		       struct error *error);
void counter_set_close(struct counter_set *set);
