/* SPDX-License-Identifier: MIT */
/* Paths of cgroups, as snapshots print them. */
#pragma once

#include <stdio.h>

#include "common/util.h"

/* The rest of `path` if it is below `ancestor`, or NULL. */
static inline const char *path_below(const char *path, const char *ancestor)
{
	const char *rest = skip_prefix(path, streq(ancestor, "/") ? "" : ancestor);

	return rest && rest[0] == '/' && rest[1] ? rest + 1 : NULL;
}

static inline bool path_is_within(const char *path, const char *subtree)
{
	return streq(path, subtree) || path_below(path, subtree);
}

/* As a glob that matches that path alone. Release it with free(). NULL if out of memory. */
static inline char *path_quote(const char *path)
{
	char *glob = malloc(strlen("[*]") * strlen(path) + 1), *end = glob;

	for (; glob && *path; path++)
		end += sprintf(end, strchr("*?[", *path) ? "[%c]" : "%c", *path);
	return glob;
}
