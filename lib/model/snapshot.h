/* SPDX-License-Identifier: MIT */
/* One interval, or several merged, rolled up for readers. It never changes once built. */
#pragma once

#include "common/budget.h"
#include "model/cgroup-path.h"
#include "model/interval.h"
#include "model/process-sums.h"

enum event_status {
	EVENT_EXACT,
	EVENT_SCALED,
	EVENT_STARVED,
	EVENT_UNSUPPORTED,
	EVENT_UNCOUNTED, /* it was not asked for, in some or all of these intervals */
};

struct event_state {
	enum event_status status;
	const char *reason; /* unless it is exact or scaled; lives as long as the snapshot */
	double running;	    /* the fraction of the time that it counted for its owners */
	bool has_total;	    /* it has been measured at some time */
};

/* What the system's amount of an event says about it. Leaves `has_total` false. */
struct event_state event_state_from(const struct event *event, const struct amount *system);

/* A cgroup, or one of system, idle and unattributed. The arrays have an entry for each event. */
struct row {
	struct cgroup_path *path; /* NULL unless it is a cgroup */
	uint64_t id;
	uint32_t slot;
	uint32_t folded; /* untracked descendants that are charged to its `self` */
	uint32_t breaks; /* how many a merge had had when its total was taken */
	bool ended;	 /* it has no row after this: it was removed, or folded */
	bool removed;
	bool active;	  /* it, or something below it, ran */
	uint64_t time_ns; /* for which its own tasks ran, whatever the events are */
	const struct amount *self, *delta;
	uint64_t *total;
};

/* What a snapshot says besides its counts. */
struct snapshot_heading {
	uint64_t first_seq, seq; /* equal unless intervals were merged */
	bool partial;		 /* the interval in progress, so far */
	bool has_processes;	 /* the busiest were kept for all of that time */
	bool tells_idle;	 /* otherwise `idle` is null */
	uint64_t time_ns;	 /* its end, since the epoch */
	uint64_t interval_ns;
	unsigned cpus;
	double skew;	 /* the fraction of CPU time that the counters missed; 0 within noise */
	uint64_t gap_ns; /* at most this much CPU time passed on CPUs that had no counters yet */
};

struct snapshot {
	unsigned references;
	struct snapshot_heading heading;
	struct event_set *events;
	struct event_state states[EVENTS_MAX];

	struct row system, idle, unattributed;

	/* Depth first, siblings by name and then by age, so each subtree is one run of rows. */
	struct row *rows;
	size_t row_count;

	struct pair_table waits;       /* by path; empty unless its reader summed them */
	struct process_sum *processes; /* likewise */
	struct interval *interval;     /* for snapshot_add_per_cpu(); NULL if that cannot be used */

	/* Private. */
	uint64_t *totals;
	struct amount *amounts; /* handed out to the rows that ran */
	size_t amounts_used;
	uint32_t *share_start;		 /* by owner, into the next; both made on first use */
	struct share_place *share_order; /* of the interval's shares */
};

struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);
DEFINE_CLEANUP(struct snapshot *, snapshot_unref)

/* snapshot_unref() in steps, after which the pointer is NULL. */
int snapshot_release(struct snapshot **snapshot, int64_t *budget);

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

/* For metrics: each of those times its event's scale, or NAN where it is null. */
void snapshot_scaled_counts(const struct snapshot *snapshot, const struct row *row,
			    const struct amount *amounts, double *counts);

/*
 * Splits the row's `self`, or else its `delta`, by CPU. `ran` has an entry for each CPU below the
 * interval's `cpu_limit`, and starts false. Where it is set, `amounts[cpu * events->count + event]`
 * has the sum of the calls so far.
 */
int snapshot_add_per_cpu(struct snapshot *snapshot, const struct row *row, bool self, bool *ran,
			 struct amount *amounts);

/* The rest is for building one. */

/* With room for `rows` rows, of which `busy` may be added to. NULL if out of memory. */
struct snapshot *snapshot_new(struct event_set *events, size_t rows, size_t busy);

/* The new row reads 0. */
struct row *snapshot_append(struct snapshot *snapshot, struct cgroup_path *path);

/* The system, idle and unattributed by their slots, and after them the rows. */
struct row *snapshot_owner(struct snapshot *snapshot, size_t owner);

/* Nothing may be added to a row's `self` once its `delta` has been added to. */
void snapshot_add_self(struct snapshot *snapshot, struct row *row, const struct amount *amounts);
void snapshot_add_delta(struct snapshot *snapshot, struct row *row, const struct amount *amounts);

/* Adds both from a row of another snapshot. Not for a row that the two above have added to. */
void snapshot_add_row(struct snapshot *snapshot, struct row *row, const struct row *other);
