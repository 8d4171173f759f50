/* SPDX-License-Identifier: MIT */
/* The counters of one cgroup, or of the whole system, on one CPU. */
#pragma once

#include "engine/engine.h"
#include "engine/native/account.h"

/* Start from zeros. */
struct meter {
	struct counter_set set;
	struct account *accounts; /* by event; NULL while it is closed */
	uint64_t off_pmu; /* a bit for each pinned event that had lost the PMU when fetched */
	uint64_t time_ns; /* how long the cgroup ran, by the last meter_enter() */
	uint64_t owed_ns; /* the children's time that has not been deducted yet */
};

/* Opens it, or changes its events. `cgroup_fd` is -1 for the system. A failure changes nothing. */
int meter_update(struct meter *meter, const struct event_specs *specs, unsigned cpu, int cgroup_fd,
		 const struct opener *opener, struct error *error);
void meter_close(struct meter *meter);

/* Before it is closed: what its children counted ahead of it is now for `parent` to deduct. */
void meter_bequeath(const struct meter *meter, struct meter *parent);

/* Reads the counters. False if one of them failed, other than for having lost the PMU. */
bool meter_fetch(struct meter *meter);

/* Claims from `parent`, which may be NULL, what the counters had advanced by when fetched. */
void meter_enter(struct meter *meter, struct meter *parent);

/* Charges `owner` with what is left after all children have been entered. */
void meter_settle(struct meter *meter, struct ledger *ledger, unsigned cpu, uint64_t owner);
