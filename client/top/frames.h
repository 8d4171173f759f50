/* SPDX-License-Identifier: MIT */
/* Moves a timeline's frames to another position, fetching those that it lacks. */
#pragma once

#include "top/timeline.h"

/* If the interval at `position` cannot be had, says why in `notice` and stays where it is. */
int frames_move(struct timeline *timeline, uint64_t position);

/* Takes a snapshot as the one to show, and fetches nothing. */
void frames_push(struct timeline *timeline, uint64_t position, struct cgperf_snapshot *snapshot);
void frames_clear(struct timeline *timeline);

/* The options' query and "since=SEQ", which it writes in `since`. Release it with free(). */
#define SINCE_SIZE sizeof("since=18446744073709551615")
const char **query_since(const struct options *options, uint64_t seq, char since[SINCE_SIZE]);
