/* SPDX-License-Identifier: MIT */
/* Counts by process, for one subtree and a limited time, from the charges that the ledger takes. */
#pragma once

#include "core/ledger.h"
#include "core/process.h"

#define CENSUSES_MAX 16
#define CENSUS_PROCESSES_MAX 65536

struct census;

/* Those that are running. Start from zeros. */
struct censuses {
	struct census *running;
	size_t count;
};

/* -ENOENT if the tree has no such path, which is as printed; -EBUSY past CENSUSES_MAX. */
int census_begin(struct censuses *censuses, struct tree *tree, const char *path,
		 struct event_set *events, struct census **census);

/* Ends it. -E2BIG past CENSUS_PROCESSES_MAX. Every process in the table is marked as exited. */
int census_end(struct censuses *censuses, struct census *census, struct process_table **table);

/* A ledger_witness, with the censuses as its userdata. */
void censuses_witness(void *censuses, const struct charge *charge, const struct node *node);

/* A `process` is as in a charge: its low half is the pid. This comes before its charges. */
void censuses_name(struct censuses *censuses, uint64_t process, pid_t ppid, const char *comm);

/* Brings the processes that exist now, from `listed`, into a census's table. Empties `listed`. */
int census_merge(struct process_table *counted, struct process_table *listed);
