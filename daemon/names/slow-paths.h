/* SPDX-License-Identifier: MIT */
/*
 * The paths on which earlier readers got stuck. A read from a hung file system cannot be given up,
 * so the reader is replaced, and leaves this in memory that it shares with the next one.
 */
#pragma once

#include "common/util.h"

#define SLOW_PATHS_MAX 128

/* Start from zeros. */
struct slow_paths {
	volatile uint64_t current; /* the hash of the path that is being touched, or 0 */
	size_t count;
	struct slow_path {
		uint64_t hash, until_ns, ban_ns;
	} paths[SLOW_PATHS_MAX];
};

/* For a new reader: bans the path that the last one was at, for twice as long as before. */
void slow_paths_take_over(struct slow_paths *slow, uint64_t now);

/* Returns false if the path is banned, and otherwise notes that it is being touched. */
bool slow_paths_enter(struct slow_paths *slow, const char *path, uint64_t now);
void slow_paths_leave(struct slow_paths *slow);
