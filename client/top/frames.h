/* SPDX-License-Identifier: MIT */
/*
 * The interval that top shows, and those before it for the sparklines. frames[i] is i intervals
 * older than frames[0], or NULL.
 */
#pragma once

#include "util/handles.h"

#define TIMELINE_FRAMES 16

void frames_clear(struct cgperf_snapshot **frames);
/* How many there is room for, judging by the first. */
size_t frames_wanted(struct cgperf_snapshot *const *frames);

/* Takes `snapshot` as the first. It is `steps` intervals after the one that was. */
void frames_move(struct cgperf_snapshot **frames, int64_t steps, struct cgperf_snapshot *snapshot);
/* The same for a daemon's interval. The others stay only if it follows them without a break. */
void frames_push(struct cgperf_snapshot **frames, struct cgperf_snapshot *snapshot);
