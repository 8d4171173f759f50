/* SPDX-License-Identifier: MIT */
/* The neighbours that a cgroup waited behind. */
#pragma once

#include "common/util.h"

/* One with less than this share of the wait behind neighbours is named with others near it. */
#define CULPRIT_SHARE_MIN 0.25

struct culprit {
	char *path;
	double ns;
	size_t members; /* above 1, it stands for that many cgroups at or below `path` */
};

struct culprits {
	struct culprit *items;
	size_t count, capacity;
};

void culprits_clear(struct culprits *culprits);

/* A path may be added more than once. */
int culprits_add(struct culprits *culprits, const char *path, double ns);

/* Joins small ones under their nearest common ancestor other than "/", and sorts largest first. */
void culprits_group(struct culprits *culprits);
