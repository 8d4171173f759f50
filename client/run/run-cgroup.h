/* SPDX-License-Identifier: MIT */
/* The fresh cgroup that a command is counted in. */
#pragma once

#include <sys/types.h>

#include "common/error.h"

#define RUN_NAME_SIZE 64

enum run_cgroup_kind {
	RUN_CGROUP_DIRECTORY,
	RUN_CGROUP_VERSION1,
	RUN_CGROUP_SCOPE,
};

struct run_cgroup {
	enum run_cgroup_kind kind;
	char *root, *mount; /* of the daemon's tree, and of the hierarchy that it is in */
	char *home;	    /* the caller's own cgroup, if it can be seen */
	char *directory;    /* NULL until it is made */
	char *path;	    /* as snapshots print it */
	uint64_t id;
};

/* A name that nothing else has. */
void run_choose_name(char name[RUN_NAME_SIZE], const char *suffix);

/* Makes it in the tree at `root`, and moves `pid` there. */
int run_cgroup_make(struct run_cgroup *cgroup, const char *root, bool version1, pid_t pid,
		    unsigned timeout_ms, struct error *error);

/* Survivors go back to the caller's cgroup. A scope keeps them, and systemd removes it later. */
void run_cgroup_remove(struct run_cgroup *cgroup);
