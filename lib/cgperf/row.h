/* SPDX-License-Identifier: MIT */
/* The counts of a cgroup, a process, a CPU or the system. */
#pragma once

#include "cgperf/reply.h"

#define COUNT_KINDS (CGPERF_SELF_RAW_RUNNING_NS + 1)

struct metrics {
	struct metric *items;
	size_t count;
	bool given; /* the row has that member, even if it is empty */
};

struct cgperf_row {
	const struct reply *reply;
	const char *cgroup;
	uint64_t id, folded;
	bool removed, cut_off;
	unsigned cpu; /* if it is one of another row's `per_cpu` */

	uint64_t *counts[COUNT_KINDS]; /* each by event, or NULL */
	struct metrics metrics, self_metrics;
	struct label *labels;
	struct cgperf_row *per_cpu;
	size_t label_count, cpu_count;
};

/* Comes before the rows, which add any metric that `names` lacks. */
int metric_names_read(struct reply *reply, const struct node *names, struct error *error);

/* Where `object` is NULL or no object, the row has no counts. */
int row_read(struct cgperf_row *row, struct reply *reply, const struct node *object,
	     struct error *error);

/* For a group, and a side of a wait, whose labels are an object of their own. */
void row_read_labels(struct cgperf_row *row, struct reply *reply, const struct node *labels);
