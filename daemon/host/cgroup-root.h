/* SPDX-License-Identifier: MIT */
/* The cgroup tree being reported: where it is mounted, and what follows it. */
#pragma once

#include "common/error.h"

#define TOP_CGROUP_ID 1 /* in every hierarchy */

/* What to say of a root that `is_confined`. */
#define CONFINED_ROOT_TROUBLE                                                                 \
	"a cgroup namespace or a mount shows only a part of the cgroup tree, so the rest of " \
	"the machine is unattributed"
#define CONFINED_ROOT_CURE                                                                       \
	"run cgperfd in the host's cgroup namespace (docker run --cgroupns=host), or mount the " \
	"host's /sys/fs/cgroup anywhere in its sight"
#define CONFINED_ROOT_WARNING CONFINED_ROOT_TROUBLE "; " CONFINED_ROOT_CURE

/* Opens a cgroup's child, its parent ("..") or its list of tasks: a descriptor, or an errno. */
struct cgroup_opener {
	int (*open)(void *userdata, int directory, const char *name);
	void *userdata;
};

/* A thread that needs a `fallback` of its own takes a copy, which borrows all the rest. */
struct cgroup_root {
	char *path;
	int fd;
	uint64_t id;
	unsigned version;   /* 1 or 2 */
	unsigned hierarchy; /* the kernel's number for it; 0 on version 2 */
	bool is_confined;   /* it is a part of the tree, though nobody asked for a part */
	/* From the top of the hierarchy, whose own is ""; NULL if a namespace hides it. */
	char *global_path;
	/* NULL if the perf_event controller follows this tree; otherwise why not, and the cure. */
	const char *no_perf_event;
	/* For a cgroup that its owner has closed to other users. It is empty at first. */
	struct cgroup_opener fallback;
};

/* `path` may be NULL: the v2 mount, or else that of v1's perf_event. -EINVAL for a wrong path. */
int cgroup_root_open(const char *path, struct cgroup_root **root, struct error *error);
void cgroup_root_free(struct cgroup_root *root);
DEFINE_CLEANUP(struct cgroup_root *, cgroup_root_free)
