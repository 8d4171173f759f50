/* SPDX-License-Identifier: MIT */
/* Cgroups that are removed however this process ends. */
#pragma once

#include <limits.h>

#include "common/error.h"

/* The children of the scratch cgroup. Nothing runs in the last. */
enum {
	CGROUP_A,
	CGROUP_B,
	CGROUP_EMPTY,
	SCRATCH_CGROUPS
};
extern const char *const scratch_names[SCRATCH_CGROUPS];

/* Start with all zero. */
struct scratch {
	char path[PATH_MAX];
	pid_t janitor;
	int lifeline; /* it clears up when every copy of this is closed */
};

/* Makes them in the cgroup directory `parent`. */
int scratch_make(struct scratch *scratch, const char *parent, struct error *error);

/* Returns when they are gone. Children that were forked meanwhile must have ended. */
void scratch_remove_at(struct scratch *scratch);

/* Moves this process. */
int scratch_join(const struct scratch *scratch, unsigned cgroup);
