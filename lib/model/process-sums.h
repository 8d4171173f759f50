/* SPDX-License-Identifier: MIT */
/* The CPU time of the busiest processes, summed over intervals. */
#pragma once

#include "common/budget.h"
#include "model/cgroup-path.h"
#include "model/interval.h"

/* Past this many sums, new processes are gathered by name; past twice that, they are left out. */
#define PROCESS_SUMS_MAX ((size_t)32768)

struct process_sum {
	struct process_key {
		struct cgroup_path *path;
		uint64_t pid, start_ns; /* both 0 if gathered */
		char comm[COMM_SIZE];
	} key;
	uint32_t ppid; /* the first that was seen: an orphan gets another */
	uint64_t exits, ns;
	UT_hash_handle hh;
};

/* A table is a pointer to its first sum, and `hh.next` goes on in order. Start from NULL. */

/* Each can be called again after -ENOMEM. */
int process_sums_add(struct process_sum **table, struct cgroup_path *path,
		     const struct process_time *process);

/* Adds a sum from another table to that of its name and cgroup. */
int process_sums_gather(struct process_sum **table, const struct process_sum *sum);

/* Frees them all, in steps. */
int process_sums_release(struct process_sum **table, int64_t *budget);
