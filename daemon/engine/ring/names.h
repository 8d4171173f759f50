/* SPDX-License-Identifier: MIT */
/* Puts the cgroups that the kernel announces into the tree, even if they are gone by now. */
#pragma once

#include "discovery/watch.h"
#include "engine/ring/record.h"

struct name {
	uint64_t id;
	char *path; /* from the top of the hierarchy */
};

/* Start from zeros and the first three. */
struct names {
	const struct cgroup_root *root;
	struct tree *tree;
	struct cgroup_watch *watch;

	char *learnt_root; /* the root's own path from the top, where `root` does not know it */
	struct name *heard;
	size_t count, capacity;
	uint64_t records, lost;
};

/* Notes the records of one CPU. */
void names_take(struct names *names, struct ring_cursor *cursor);

/* After all CPUs, since a cgroup and its parent may have been made on different ones. */
void names_enter(struct names *names);

void names_release(struct names *names);
