/* SPDX-License-Identifier: MIT */
/* Reads the counts of one cgroup from the daemon, and makes sure that they are that cgroup's. */
#pragma once

#include "util/handles.h"

/* Start with the fields up to `id`. They are borrowed. */
struct run_counts {
	struct cgperf_client *client;
	unsigned timeout_ms;
	const char *events; /* keys, or NULL for all */
	const char *path;
	uint64_t id;

	struct cgperf_snapshot *before, *after;
	struct cgperf_snapshot *between; /* the last whole intervals, merged; NULL if none ended */
};

void run_counts_clear(struct run_counts *counts);

/* Both complain if they fail. The first waits until the daemon counts the cgroup. */
int run_counts_start(struct run_counts *counts);
int run_counts_stop(struct run_counts *counts);

struct run_total {
	const struct cgperf_event *event;
	const char *missing; /* why there is no count, or NULL */
	uint64_t count;
	bool estimated;
};

/* Once it has stopped. False past the last event. */
bool run_counts_read(const struct run_counts *counts, size_t index, struct run_total *total);
