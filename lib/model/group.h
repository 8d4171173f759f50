/* SPDX-License-Identifier: MIT */
/* Cgroups that have the same values for some labels, taken as one. */
#pragma once

#include "model/snapshot.h"

#define GROUP_LABELS_MAX 8

/* The labels to group by. */
struct group_by {
	char *names[GROUP_LABELS_MAX];
	size_t count;
};

struct row_group {
	struct row
		row; /* has no path; both `self` and `delta` are the sum of its members' `self` */
	const struct row **members; /* borrowed from the snapshot */
	size_t member_count, member_capacity;

	const char *values; /* one for each label, each with its NUL; empty where it is absent */
	size_t values_size;
	UT_hash_handle hh;
	struct amount amounts[];
};

static inline const struct row_group *group_of_row(const struct row *row)
{
	return container_of(row, const struct row_group, row);
}

/* A table is a pointer to its first group, and `hh.next` goes on in order. Start from NULL. */

/* The group of a path, which is made, reading 0, if it is new. NULL if out of memory. */
struct row_group *group_get(struct row_group **table, const struct group_by *by,
			    struct cgroup_path *path, size_t events);

/* The group that has the values of one from another table, or NULL. */
const struct row_group *group_find_like(struct row_group *table, const struct row_group *other);

int group_add(struct row_group *group, const struct row *member, size_t events);

/* Frees them all, in steps. */
int groups_release(struct row_group **table, int64_t *budget);
