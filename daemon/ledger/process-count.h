/* SPDX-License-Identifier: MIT */
/* Counts by process, for one subtree and a limited time, from the charges that the ledger takes. */
#pragma once

#include "ledger/ledger.h"
#include "model/process.h"

#define PROCESS_COUNTS_MAX 16
#define COUNTED_PROCESSES_MAX 65536

struct process_count;

/* Those that are running. Start from zeros. */
struct process_counts {
	struct process_count *running;
	size_t count;
};

/* -ENOENT if the tree has no such path, which is as printed; -EBUSY past PROCESS_COUNTS_MAX. */
int process_count_begin(struct process_counts *process_counts, struct tree *tree, const char *path,
			struct event_set *events, struct process_count **process_count);

/* Ends it. -E2BIG past COUNTED_PROCESSES_MAX. Every process in the table is marked as exited. */
int process_count_end(struct process_counts *process_counts, struct process_count *process_count,
		      struct process_table **table);

/* A ledger_observer, with the process_counts as its userdata. */
void process_counts_observer(void *process_counts, const struct charge *charge,
			     const struct node *node);

/* A `process` is as in a charge: its low half is the pid. This comes before its charges. */
void process_counts_name(struct process_counts *process_counts, uint64_t process, pid_t ppid,
			 const char *comm);

/* Brings the processes that exist now, from `listed`, into a process count's table. Empties
 * `listed`. */
int process_count_merge(struct process_table *counted, struct process_table *listed);
