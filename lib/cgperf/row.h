/* SPDX-License-Identifier: MIT */
/* The counts of a cgroup, a process, a CPU or the system. */
#pragma once

#include "cgperf/reply.h"

#define COUNT_KINDS (CGPERF_SELF_RAW_RUNNING_NS + 1)

struct cgperf_row {
	const struct reply *reply;
	const char *cgroup;
	uint64_t id, folded;
	bool removed, cut_off;
	unsigned cpu; /* if it is one of another row's `per_cpu` */

	struct count *counts[COUNT_KINDS]; /* each by event, or NULL */
	struct metric *metrics;
	struct label *labels;
	struct cgperf_row *per_cpu;
	size_t metric_count, label_count, cpu_count;
};

/* Comes before the rows, which add any metric that `names` lacks. */
int metric_names_read(struct reply *reply, json_t *names, struct error *error);

/* Where `object` is NULL or no object, the row has no counts. */
int row_read(struct cgperf_row *row, struct reply *reply, json_t *object, struct error *error);

/* For a group, and a side of a wait, whose labels are an object of their own. */
void row_read_labels(struct cgperf_row *row, struct reply *reply, json_t *labels);
