/* SPDX-License-Identifier: MIT */
/* Moves a timeline's frames to another position, fetching those that it lacks. */
#pragma once

#include "top/timeline.h"

/* If the interval at `position` cannot be had, says why in `notice` and stays where it is. */
int frames_move(struct timeline *timeline, uint64_t position);

/* Takes a snapshot as the one to show, and fetches nothing. */
void frames_push(struct timeline *timeline, uint64_t position, struct cgperf_snapshot *snapshot);
void frames_clear(struct timeline *timeline);

/* Adds the options' query and "since=SEQ". */
void query_since(struct query_list *query, const struct options *options, uint64_t seq);
