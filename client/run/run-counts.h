/* SPDX-License-Identifier: MIT */
/* Reads the counts of one cgroup from the daemon, and makes sure that they are that cgroup's. */
#pragma once

#include "util/handles.h"

/* Start with the fields up to `id`. They are borrowed. */
struct run_counts {
	struct cgperf_client *client;
	unsigned timeout_ms;
	const char *path;
	uint64_t id;

	struct cgperf_snapshot *before, *after;
	struct cgperf_snapshot *between; /* the last whole intervals, merged; NULL if none ended */
};

void run_counts_clear(struct run_counts *counts);

/* The first waits until the daemon counts the cgroup. */
int run_counts_start(struct run_counts *counts, struct error *error);
int run_counts_stop(struct run_counts *counts, struct error *error);

/* Once it has stopped. Returns NULL, or why the event of that name has no count. */
const char *run_counts_read(const struct run_counts *counts, const char *name, uint64_t *count,
			    bool *estimated);
