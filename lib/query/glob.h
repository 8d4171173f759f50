/* SPDX-License-Identifier: MIT */
/*
 * Matches cgroup paths against shell patterns. fnmatch() will not do: its cost has no bound, it
 * has no `**`, and a name such as `a[1]` does not match itself.
 */
#pragma once

#include "common/util.h"

static inline bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

/*
 * `*`, `?` and `[...]` match within a name, and a name of `**` matches any number of names. A name
 * also matches its own spelling, and a backslash is an ordinary character. Both arguments start
 * with `/`. Each step is taken from `*steps`; once that is negative, the answer means nothing.
 */
bool glob_match(const char *pattern, const char *path, int64_t *steps);

/* The same for one name, in which a slash is an ordinary character. */
bool glob_match_text(const char *pattern, const char *text, int64_t *steps);
