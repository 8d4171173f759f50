/* SPDX-License-Identifier: MIT */
/* The counters of events that no cgroup can own. They are the same whatever the engine. */
#pragma once

#include "counters/counter.h"
#include "counters/masks.h"
#include "ledger/ledger.h"

/* Start from zeros. */
struct uncore {
	struct uncore_box *boxes; /* one for each part of each such event; by PMU */
	size_t count, capacity;
	struct masks masks;
};

/* Opens each part of each such event on its CPUs among `cpus`, but for the parts that `old` has. */
int uncore_open(struct uncore *uncore, const struct uncore *old, const struct event_specs *specs,
		const struct cpu_list *cpus, const struct opener *opener, struct error *error);

/* Takes those over, so that events that stay lose no counts. */
void uncore_inherit(struct uncore *uncore, struct uncore *old);

/* `elapsed_ns` is the time since the last call, for a counter that is gone or cannot be read. */
void uncore_collect(struct uncore *uncore, struct ledger *ledger, uint64_t elapsed_ns);

/* Straight after that: opens counters for the sockets that have come online since. */
void uncore_follow_hotplug(struct uncore *uncore, const struct cpu_list *allowed,
			   const struct opener *opener, struct ledger *ledger, uint64_t elapsed_ns);

void uncore_close_at(struct uncore *uncore);
