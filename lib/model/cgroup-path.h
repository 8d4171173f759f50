/* SPDX-License-Identifier: MIT */
/* A cgroup path, which outlives the cgroups that have it: a restarted unit returns to its place. */
#pragma once

#include "common/hash.h"
#include "labels/labels.h"

struct place {
	unsigned references;
	unsigned depth; /* "/" is 0 */
	size_t path_length, name_offset;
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

/* Finds places by path, and remembers for a while what was counted in the vacant ones. */
struct place_table {
	struct place *by_path;
	struct place *vacant; /* the longest vacant first */
	size_t vacant_count;
	const struct label_rules *rules;
	unsigned rules_generation;
};

/* A reference to the place of a name, as the kernel has it, below `parent`; NULL gives "/". */
struct place *place_get(struct place_table *table, const struct place *parent, const char *name);
struct place *place_ref(struct place *place);
void place_unref(struct place *place);

/* The last part of the path. */
const char *place_name(const struct place *place);

/* Orders paths as a depth-first walk does. */
int place_compare(const struct place *a, const struct place *b);

/* A cgroup arrives or leaves. An empty place that carries counts stays, as vacant. */
void place_enter(struct place *place);
void place_leave(struct place *place, uint64_t clock_ns);

/* Forgets what a place carries. */
void place_clear(struct place *place);

/* Forgets the places that were vacated before that time, and all but `keep` of the others. */
void place_table_expire(struct place_table *table, uint64_t before_ns, size_t keep);
