/* SPDX-License-Identifier: MIT */
/* Reaches cgroups one name at a time, since a path can be longer than PATH_MAX. */
#pragma once

#include "host/cgroup-root.h"

/* Opens for reading, through the root's fallback if need be. A descriptor, or a negative errno. */
int cgroup_openat(const struct cgroup_root *root, int directory, const char *name, int flags);

/* Replaces the directory `*fd` with that entry of it, or with a negative errno. */
void cgroup_descend(const struct cgroup_root *root, int *fd, const char *name);

/* Opens a directory by an unescaped path that starts with "/". Refuses "." and "..". */
int cgroup_open_path(const struct cgroup_root *root, const char *path);

/* The id of an open cgroup; 0, which is no cgroup's, for a negative errno. */
uint64_t cgroup_id_of(int fd);

/*
 * Called for each cgroup that a walk finds, parents first, before its children are listed. `fd` is
 * its directory, borrowed, or a negative errno if that cannot be opened. A negative result ends
 * the walk.
 */
typedef int (*cgroup_visitor)(void *userdata, int fd, uint64_t id, uint64_t parent_id,
			      const char *name, unsigned depth);

/* Walks what is below the directory `fd` (depth 1 and on), with three descriptors at any depth. */
int cgroup_walk(const struct cgroup_root *root, int fd, cgroup_visitor visit, void *userdata);
