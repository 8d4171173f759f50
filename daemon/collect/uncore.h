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

/* Opens each part of each such event on its CPUs among `cpus`, but for what `old` has open. */
int uncore_open(struct uncore *uncore, const struct uncore *old, const struct event_specs *specs,
		const struct cpu_list *cpus, const struct opener *opener, struct error *error);

/* Takes those over, so that events that stay lose no counts. */
void uncore_inherit(struct uncore *uncore, struct uncore *old);

/* `elapsed_ns` is the time since the last call, for a counter that cannot be read. */
void uncore_collect(struct uncore *uncore, struct ledger *ledger, uint64_t elapsed_ns);

void uncore_close_at(struct uncore *uncore);
