/* SPDX-License-Identifier: MIT */
/* The counters of one cgroup, or of the whole system, on one CPU. */
#pragma once

#include "engine/engine.h"
#include "engine/native/self-count.h"

/* Start from zeros. */
struct cpu_counters {
	struct counter_set set;
	struct self_count *events; /* by event; NULL while it is closed */
	uint64_t off_pmu; /* a bit for each pinned event that had lost the PMU when fetched */
	uint64_t time_ns; /* how long the cgroup ran, by the last cpu_counters_enter() */
	uint64_t owed_ns; /* the children's time that has not been deducted yet */
};

/* Opens it, or changes its events. `cgroup_fd` is -1 for the system. A failure changes nothing. */
int cpu_counters_update(struct cpu_counters *counters, const struct event_specs *specs,
			unsigned cpu, int cgroup_fd, const struct opener *opener,
			struct error *error);
void cpu_counters_close(struct cpu_counters *counters);

/* Before it is closed: what its children counted ahead of it is now for `parent` to deduct. */
void cpu_counters_pass_on_debts(const struct cpu_counters *counters, struct cpu_counters *parent);

/* Reads the counters. False if one of them failed, other than for having lost the PMU. */
bool cpu_counters_fetch(struct cpu_counters *counters);

/* Claims from `parent`, which may be NULL, what the counters had advanced by when fetched. */
void cpu_counters_enter(struct cpu_counters *counters, struct cpu_counters *parent);

/* Charges `owner` with what is left after all children have been entered. */
void cpu_counters_settle(struct cpu_counters *counters, struct ledger *ledger, unsigned cpu,
			 uint64_t owner);
