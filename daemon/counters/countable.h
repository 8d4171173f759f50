/* SPDX-License-Identifier: MIT */
/* Finds out which events the kernel will count, by opening each once. */
#pragma once

#include "counters/counter.h"

/*
 * Closing the last counter of a tracepoint or software event makes the kernel wait for every CPU.
 * So those trials stay open until the real counters are.
 */
struct trials {
	int fds[EVENTS_MAX + 1];
	size_t count;
};

void trials_close_at(struct trials *trials);

/*
 * Marks the others `unsupported`. Fails, saying what to do, if none is left. Opening a counter can
 * cost a running one a count, so what `running` counts is not tried again; it may be NULL.
 */
int find_countable(struct event_specs *specs, const struct event_specs *running,
		   const struct cpu_list *cpus, const struct opener *opener, struct trials *trials,
		   struct error *error);

/* Fails as that does if all are marked so. */
int check_any_countable(const struct event_specs *specs, struct error *error);

/* NULL if out of memory. */
struct event_set *events_of(const struct event_specs *specs);

/* Whether counting one is counting the other. */
bool same_events(const struct event_specs *a, const struct event_specs *b);
