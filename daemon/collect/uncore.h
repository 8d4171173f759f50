/* SPDX-License-Identifier: MIT */
/* The counters of events that no cgroup can own. They are the same whatever the engine. */
#pragma once

#include "counters/counter.h"
#include "ledger/ledger.h"

/* Start from zeros. */
struct uncore {
	struct uncore_counter *counters;
	size_t count, capacity;
};

/* Opens each part of each such event on those of its CPUs that are in `cpus`. */
int uncore_open(struct uncore *uncore, const struct event_specs *specs, const struct cpu_list *cpus,
		const struct opener *opener, struct error *error);

/* Swaps in the counters of `old` for events that stay, so that those lose no counts. */
void uncore_inherit(struct uncore *uncore, struct uncore *old);

/* `elapsed_ns` is the time since the last call, for a counter that cannot be read. */
void uncore_collect(struct uncore *uncore, struct ledger *ledger, uint64_t elapsed_ns);

void uncore_close_at(struct uncore *uncore);
