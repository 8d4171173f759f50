/* SPDX-License-Identifier: MIT */
/*
 * Moves a timeline through what a daemon or an archive has kept. A function that fails says why in
 * the timeline's `notice`, and stays at the last interval that it could get.
 */
#pragma once

#include "top/timeline.h"

/* Fetches the frames that the sparklines lack. */
void seek_fill(struct timeline *timeline);

void seek_back(struct timeline *timeline, uint64_t steps);
void seek_forward(struct timeline *timeline, uint64_t steps);
/* To the interval at that time or, if nothing was recorded then, to the next. */
int seek_time(struct timeline *timeline, const struct when *when);
int seek_latest(struct timeline *timeline);

/* Whether the interval that is shown can still be asked for. */
bool seek_is_kept(const struct timeline *timeline);
