/* SPDX-License-Identifier: MIT */
/* A cgroup's path, which outlives the cgroup: a unit that is restarted gets the same one again. */
#pragma once

#include "common/hash.h"
#include "model/name-table.h"

struct cgroup_path {
	unsigned references;
	unsigned depth; /* "/" is 0 */
	size_t length, name_offset;
	struct labels *labels; /* use cgroup_path_labels() */
	unsigned labels_generation;
	uint64_t names_serial; /* the name table's, when the labels were last up to date */

	/* For readers that keep a series by path. These are as of the latest interval. */
	unsigned live_count;	  /* cgroups that have this path */
	uint64_t *removed_totals; /* by column: what those that had it counted, or NULL */
	uint64_t unused_since_ns;
	struct cgroup_path *prev, *next; /* among the unused */

	struct cgroup_entry *entry; /* while a summary is being made: whose it is there */

	struct path_table *table;
	UT_hash_handle hh;
	char text[]; /* as printed: see common/escape.h */
};

/* Holds each path once. Start from zeros. */
struct path_table {
	struct cgroup_path *by_text;
	struct cgroup_path *unused; /* kept for their removed totals; the longest unused first */
	size_t unused_count;
	size_t bytes; /* of all its paths */
	const struct label_rules *rules;
	unsigned rules_generation;
	struct name_table names;
};

/* A reference to the path of a name, as the kernel has it, below `parent`; NULL gives "/". */
struct cgroup_path *cgroup_path_get(struct path_table *table, const struct cgroup_path *parent,
				    const char *name);
struct cgroup_path *cgroup_path_ref(struct cgroup_path *path);
void cgroup_path_unref(struct cgroup_path *path);

/*
 * Those that the rules give, and then any names. They are worked out on first use, and hold until
 * the rules or the names change. NULL if out of memory.
 */
const struct labels *cgroup_path_labels(struct cgroup_path *path);

/* The value of one, or of `cgroup`; empty if it is absent. NULL if out of memory. */
const char *cgroup_path_label(struct cgroup_path *path, const char *name);

static inline const char *cgroup_path_name(const struct cgroup_path *path)
{
	return path->text + path->name_offset;
}

/* "/" is above every path, itself included. */
static inline bool cgroup_path_is_above(const struct cgroup_path *path, const char *text)
{
	return path->depth == 0 ||
	       (strncmp(text, path->text, path->length) == 0 && text[path->length] == '/');
}

/* Orders paths as a depth-first walk does. */
int cgroup_path_compare(const struct cgroup_path *a, const struct cgroup_path *b);

/* A cgroup gets the path, or gives it up. One with removed totals then stays, as unused. */
void cgroup_path_enter(struct cgroup_path *path);
void cgroup_path_leave(struct cgroup_path *path, uint64_t clock_ns);

/* Forgets the removed totals. */
void cgroup_path_clear(struct cgroup_path *path);

/* The same for the unused paths below one, so that none outlasts its parent. */
void cgroup_path_clear_below(const struct cgroup_path *above);

/* Forgets the paths that have been unused since before that time, and all but `keep` others. */
void path_table_expire(struct path_table *table, uint64_t before_ns, size_t keep);
