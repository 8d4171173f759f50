/* SPDX-License-Identifier: MIT */
/* The fresh cgroup that a command is counted in. */
#pragma once

#include <sys/types.h>

#include "common/util.h"

enum enclosure_kind {
	ENCLOSURE_DIRECTORY,
	ENCLOSURE_VERSION1,
	ENCLOSURE_SCOPE,
};

struct enclosure {
	enum enclosure_kind kind;
	char *root, *mount; /* of the daemon's tree, and of the hierarchy that it is in */
	char *home;	    /* the caller's own cgroup, if it can be seen */
	char *directory;    /* NULL until it is made */
	char *path;	    /* as snapshots print it */
	uint64_t id;
};

/* Makes it in the tree at `root`, and moves `pid` there. Complains if it fails. */
int enclosure_make(struct enclosure *enclosure, const char *root, bool version1, pid_t pid,
		   unsigned timeout_ms);

/* Survivors go back to the caller's cgroup. A scope keeps them, and systemd removes it later. */
void enclosure_remove(struct enclosure *enclosure);
