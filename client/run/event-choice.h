/* SPDX-License-Identifier: MIT */
/* Which events `run` reports. `typed` is the list of -e, or NULL for all that a daemon counts. */
#pragma once

#include "model/event.h"
#include "util/handles.h"

#define THROTTLED_EVENT "cpu-throttled"
#define BLOCKED_EVENT "io-wait"

/* They are borrowed from a daemon's status. */
struct run_events {
	const struct cgperf_event *items[EVENTS_MAX];
	size_t count;
};

/* Of a running daemon, in the order in which they were typed. -ENOENT if it lacks one. */
int run_events_find(const char *typed, const struct cgperf_status *status,
		    struct run_events *events, struct error *error);

/*
 * What a private daemon is to count: those, and the waits. `running` is the status of a daemon that
 * cannot serve, or NULL. Its keys hold, and so do its events if none was typed. If there is nothing
 * to go by, `*list` is left alone.
 */
int run_events_ask(const char *typed, const struct cgperf_status *running, char **list);

/* Of a private daemon: all but the waits that nobody typed. */
void run_events_take(const char *typed, const struct cgperf_status *status,
		     struct run_events *events);
