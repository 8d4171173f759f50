/* SPDX-License-Identifier: MIT */
/* Making a name fit, at the cost of what tells least. */
#pragma once

#include <stddef.h>

/* What stands for the part that was left out. */
const char *ellipsis(void);

/*
 * For a result of terminal_format(). Long ids go first, then the start of a path, and then the
 * middle of the longest words. Release it with free(). NULL if out of memory.
 */
char *terminal_shorten(const char *text, size_t columns);
