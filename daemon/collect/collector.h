/* SPDX-License-Identifier: MIT */
/* Runs an engine, and cuts what it counts into intervals. All of it is for one thread. */
#pragma once

#include "engine/engine.h"

struct collector_settings {
	const char *engine; /* a name, or "auto" */
	const struct cgroup_root *root;
	struct opener opener;
	struct cgroup_opener cgroup_opener; /* in place of the root's fallback */
	struct cpu_list cpus;
	size_t max_cgroups, ring_bytes, process_history;
	uint64_t long_wait_ns, max_overhead_ppm;
};

struct collector;

/* Takes `specs`, even on failure. It is counting when this returns. */
int collector_new(sd_event *loop, const struct collector_settings *settings,
		  struct event_specs *specs, struct collector **collector, struct error *error);
void collector_free(struct collector *collector);
DEFINE_CLEANUP(struct collector *, collector_free)

/* From now on it may start threads, which have the privileges of the one that runs it. */
void collector_allow_threads(struct collector *collector);

/* These two never change. */
const struct engine_ops *collector_engine(const struct collector *collector);
const char *collector_engine_reason(const struct collector *collector);

struct event_set *collector_events(const struct collector *collector);

/* Ends the interval, or copies it as far as now. NULL if out of memory; it then goes on. */
struct interval *collector_close(struct collector *collector);
struct interval *collector_close_last(struct collector *collector);
struct interval *collector_partial(struct collector *collector);

/*
 * Takes `specs`, even on failure. If they differ from those in force, the interval ends here, and
 * is returned in `*closed`, also when this then fails.
 */
int collector_set_events(struct collector *collector, struct event_specs *specs,
			 struct interval **closed, struct error *error);

/* A process count must end before the events change. */
int collector_begin_process_count(struct collector *collector, const char *path,
				  struct process_count **process_count, struct error *error);
int collector_end_process_count(struct collector *collector, struct process_count *process_count,
				struct process_table **table, struct error *error);

/* Adds to the stats and to the warnings, which are literals. */
void collector_report(struct collector *collector, struct status *status);
