/* SPDX-License-Identifier: MIT */
/* Moves a timeline through a recording. Each function is as its namesake in timeline.h. */
#pragma once

#include "top/timeline.h"

int replay_open(struct timeline *timeline, const char *path);
bool replay_advance(struct timeline *timeline, int wait_ms);
void replay_move(struct timeline *timeline, int64_t steps);
void replay_resume(struct timeline *timeline);
