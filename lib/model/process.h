/* SPDX-License-Identifier: MIT */
/* The processes of a subtree, as /v1/processes reports them. */
#pragma once

#include <sys/types.h>

#include "model/amount.h"
#include "model/event.h"

#define PROCESS_NAME_SIZE 64 /* kernel threads have longer names than the 16 bytes of others */

struct process {
	pid_t pid, ppid;
	unsigned threads; /* 0 if it has exited */
	bool exited;
	char comm[PROCESS_NAME_SIZE]; /* as the kernel has it: not escaped */
	char *cgroup;		      /* as printed; owned */
	struct amount *delta; /* by event; owned; NULL if it did not run, which reads as 0 */
};

struct process_table {
	struct process *processes; /* by rising pid */
	size_t count, capacity;

	/* The rest is set only if the processes were counted for a time. */
	struct event_set *events;
	uint64_t duration_ns;
	struct amount system[EVENTS_MAX];  /* its times give each event's status */
	struct amount subtree[EVENTS_MAX]; /* which the rows add up to */
};

void process_table_free(struct process_table *table);
DEFINE_CLEANUP(struct process_table *, process_table_free)
