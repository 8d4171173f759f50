/* SPDX-License-Identifier: MIT */
/* Asking for a counter. The privileged helper opens it, and builds the attributes itself. */
#pragma once

#include "events/spec.h"
#include "model/amount.h"

enum counter_role {
	COUNTER_EVENT,	     /* a configured event; read() gives a struct reading */
	COUNTER_CLOCK,	     /* cpu-clock, likewise */
	COUNTER_RING_LEADER, /* cgroup-switches, disabled; samples its group and the old cgroup */
	COUNTER_RING_PROBE,  /* a timer that samples the cgroup, once its period is shortened */
	COUNTER_RING_EVENT,  /* a configured event, behind such a leader */
	COUNTER_RING_NAMES,  /* reports the id and the path of each new cgroup */
	COUNTER_ROLES,
};

/* The `argument` of a configured event: it is to count only once enabled, or not in guests. */
#define COUNTER_DISABLED 1
#define COUNTER_HOST_ONLY 2

/* That of the ring's own events is the number of bytes that wake their reader, and these. */
#define RING_PINNED (UINT32_C(1) << 31)
#define RING_EXCLUSIVE (UINT32_C(1) << 30)
#define RING_WATERMARK_MAX (RING_EXCLUSIVE - 1)

/* The probe's period while it is not wanted. */
#define RING_PROBE_NEVER_NS (UINT64_C(1) << 60)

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

/* -EINVAL for a request that no engine would make. */
int counter_attr_build(const struct counter_request *request, struct perf_event_attr *attr);

/* Opens it in this process. */
int counter_open(const struct counter_request *request);

/*
 * For an event's first opening. Apple's PMU, and KVM's mediated one while a guest runs, refuse to
 * count in guests. Then it asks again with COUNTER_HOST_ONLY, which stays in the request.
 */
int counter_try(const struct opener *opener, struct counter_request *request);

/* Opens in this process. */
extern const struct opener opener_here;

/* Asks the opener for a counter, and on failure says what to do. */
int counter_ask(const struct opener *opener, const struct counter_request *request,
		struct error *error);

/* The same for a role that has no event, group or cgroup. */
int counter_ask_own(const struct opener *opener, enum counter_role role, unsigned cpu,
		    uint32_t argument, struct error *error);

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
