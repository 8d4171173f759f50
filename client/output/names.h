/* SPDX-License-Identifier: MIT */
/* From a name that cgperfctl prints to the path of its cgroup, and back. */
#pragma once

#include "util/handles.h"

/* It borrows the snapshot. */
struct names {
	struct name *items;
	size_t count;
};

int names_build(struct names *names, const struct cgperf_snapshot *snapshot);
void names_clear(struct names *names);
#define auto_names __attribute__((cleanup(names_clear)))

/*
 * Takes a short name such as "docker:4f2a81c09b3e", or the end of a path such as "web/api". Fails
 * with -ENOENT, or with -ENOTUNIQ and a list of the candidates.
 */
int names_find(const struct names *names, const char *typed, const char **path,
	       struct error *error);

/* The short name of `path` if it has one that no other cgroup answers to, or else `path`. */
const char *names_shorten(const struct names *names, const char *path);
