/* SPDX-License-Identifier: MIT */
/* The cgroup tree being reported: where it is mounted, and how to walk it. */
#pragma once

#include "common/error.h"
#include "ledger/tree.h"

struct cgroup_root {
	char *path;
	int fd;
	uint64_t id;	    /* 1 if it is the top of its hierarchy */
	unsigned version;   /* 1 or 2 */
	unsigned hierarchy; /* the kernel's number for it; 0 on version 2 */
	/*
	 * Its path from the top of the hierarchy ("" for the top); NULL if a namespace hides that.
	 */
	char *global_path;
	/* NULL if the perf_event controller follows this tree; otherwise why not, and the cure. */
	const char *no_perf_event;
};

/* `path` may be NULL: the v2 mount, or else that of v1's perf_event. -EINVAL for a wrong path. */
int cgroup_root_open(const char *path, struct cgroup_root **root, struct error *error);
void cgroup_root_free(struct cgroup_root *root);
DEFINE_CLEANUP(struct cgroup_root *, cgroup_root_free)

/*
 * A cgroup's owner may close it to others, and the daemon is one of those. This opens a cgroup's
 * child, its parent ("..") or its list of tasks for reading, with `deputy` as the second resort.
 * Returns a descriptor or a negative errno. There is one deputy for the whole process.
 */
int cgroup_openat(int directory, const char *name, int flags);
void cgroup_set_deputy(int (*deputy)(void *userdata, int directory, const char *name),
		       void *userdata);

/* Opens a node's directory, however long its path. -ENOENT if that is another cgroup by now. */
int cgroup_open_node(const struct cgroup_root *root, const struct node *node);

/* The same by an unescaped path that starts with "/". Refuses "." and "..". */
int cgroup_open_path(const struct cgroup_root *root, const char *path);

/*
 * Called for each cgroup that a walk finds, parents first, before its children are listed. `fd` is
 * its directory, borrowed, or a negative errno if that cannot be opened. A negative result ends
 * the walk.
 */
typedef int (*cgroup_visitor)(void *userdata, int fd, uint64_t id, uint64_t parent_id,
			      const char *name, unsigned depth);

/* Walks what is below the directory `fd` (depth 1 and on), with three descriptors at any depth. */
int cgroup_walk(int fd, cgroup_visitor visit, void *userdata);

/* Makes `tree` match the file system. */
int cgroup_scan(const struct cgroup_root *root, struct tree *tree);
