/* SPDX-License-Identifier: MIT */
/* A cgroup path, which outlives the cgroups that have it: a restarted unit returns to its place. */
#pragma once

#include "core/hash.h"
#include "core/labels.h"

struct place {
	unsigned references;
	unsigned depth; /* "/" is 0 */
	size_t path_length;
	struct labels *labels; /* use place_labels() */
	unsigned labels_generation;

	/* These belong to the table of places. */
	struct place_table *table;
	unsigned tenants;  /* live cgroups with this path */
	uint64_t *carried; /* by event: what its removed cgroups counted, or NULL */
	uint64_t vacated_ns;
	struct place *prev, *next; /* among the vacant */
	UT_hash_handle hh;

	char path[]; /* as printed: see common/escape.h */
};

/* The labels of the path, worked out on first use. NULL if out of memory. */
const struct labels *place_labels(struct place *place);
