/* SPDX-License-Identifier: MIT */
/* One interval, or several merged, rolled up for readers. It never changes once built. */
#pragma once

#include "model/amount.h"
#include "model/cgroup-path.h"
#include "model/event.h"

enum event_status {
	EVENT_EXACT,
	EVENT_SCALED,
	EVENT_STARVED,
	EVENT_UNSUPPORTED,
};

struct event_state {
	enum event_status status;
	const char *reason; /* if starved or unsupported; lives as long as the snapshot */
	double running;	    /* the fraction of the time that it counted, system-wide */
	bool has_total;	    /* it has been measured at some time */
};

/* A cgroup, or one of system, idle and unattributed. The arrays have an entry for each event. */
struct row {
	struct place *place; /* NULL unless it is a cgroup */
	uint64_t id;
	bool removed;
	bool active;	 /* it, or something below it, ran */
	uint32_t folded; /* untracked descendants that are charged to its `self` */
	const struct amount *self, *delta;
	const uint64_t *total;
};

struct snapshot {
	unsigned references;
	size_t bytes; /* the memory that it holds */

	uint64_t first_seq, seq; /* equal unless intervals were merged */
	bool partial;		 /* the interval in progress, so far */
	uint64_t time_ns;	 /* its end, since the epoch */
	uint64_t interval_ns;
	unsigned cpus;
	double skew;	 /* the fraction of CPU time that the counters missed; 0 within noise */
	uint64_t gap_ns; /* at most this much CPU time passed on CPUs that had no counters yet */

	struct event_set *events;
	struct event_state states[EVENTS_MAX];

	struct row system, idle, unattributed;
	bool tells_idle; /* otherwise `idle` is null */

	/* Depth first, siblings by name and then by age, so each subtree is one run of rows. */
	struct row *rows;
	size_t row_count;

	/* 0 unless snapshot_per_cpu() can be used; otherwise above every CPU's number. */
	unsigned cpu_limit;

	struct snapshot_storage *storage;
};

struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);
DEFINE_CLEANUP(struct snapshot *, snapshot_unref)

/* Whether `amount`, which is that event's `self` or `delta` in that row, is a number or null. */
static inline bool snapshot_has_count(const struct snapshot *snapshot, const struct row *row,
				      size_t event, const struct amount *amount)
{
	return snapshot->states[event].status <= EVENT_SCALED && amount_is_measured(amount) &&
	       (row == &snapshot->system || !snapshot->events->events[event].system_only);
}

static inline bool snapshot_has_total(const struct snapshot *snapshot, const struct row *row,
				      size_t event)
{
	return snapshot->states[event].has_total &&
	       (row == &snapshot->system || !snapshot->events->events[event].system_only);
}

/*
 * Splits the row's `delta` by CPU. Fills `ran[cpu]` for each CPU below `cpu_limit`, and where that
 * is true, `amounts[cpu * events->count + event]`.
 */
int snapshot_per_cpu(struct snapshot *snapshot, const struct row *row, bool *ran,
		     struct amount *amounts);

/* What the system's amount of an event says about it. Leaves `has_total` false. */
struct event_state event_state_from(const struct event *event, const struct amount *system);
