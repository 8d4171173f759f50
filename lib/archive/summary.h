/* SPDX-License-Identifier: MIT */
/*
 * Writes what a catalog has summed as a block with one record. Counts stay exact. Only what can
 * grow without bound is cut down: cgroups that came and went, pairs of waits, and processes.
 */
#pragma once

#include "history/replay.h"

#define SUMMARY_GONE_MAX 100
#define SUMMARY_PAIRS_MAX 2048
#define SUMMARY_PROCESSES_MAX 100 /* and as many that are gathered by name */

/* Start from zeros. */
struct summary {
	struct block *block; /* the result, to be taken */
	uint64_t serials;    /* the catalog's, before the sum */
	uint64_t inherited;  /* the same, but with those that a starting daemon found */
	uint64_t first_time_ns;
};

/* After replay_seek() to the first record. The catalog must sum waits and processes. */
int summary_begin(struct summary *summary, struct replay *replay);

/* It spoils the catalog's sums, but not what the next sum starts from. Fails with -ENOMEM. */
int summary_finish(struct summary *summary, struct catalog *catalog);
