/* SPDX-License-Identifier: MIT */
/* Reads the counts of one cgroup from the daemon, and makes sure that they are that cgroup's. */
#pragma once

#include "options/handles.h"

/* Start with the fields up to `id`. They are borrowed. */
struct meter {
	struct cgperf_client *client;
	unsigned timeout_ms;
	const char *events; /* keys, or NULL for all */
	const char *path;
	uint64_t id;

	struct cgperf_snapshot *before, *after;
	struct cgperf_snapshot *between; /* the last whole intervals, merged; NULL if none ended */
};

void meter_clear(struct meter *meter);

/* Both complain if they fail. The first waits until the daemon counts the cgroup. */
int meter_start(struct meter *meter);
int meter_stop(struct meter *meter);

struct reading {
	const struct cgperf_event *event;
	const char *missing; /* why there is no count, or NULL */
	uint64_t count;
	bool estimated;
};

/* Once it has stopped. False past the last event. */
bool meter_read(const struct meter *meter, size_t index, struct reading *reading);
