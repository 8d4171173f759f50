/* SPDX-License-Identifier: MIT */
/* Moves a source through a recording. Each function is as its namesake in source.h. */
#pragma once

#include "top/source/source.h"

int replay_open(struct source *source, const char *path);
int replay_update(struct source *source, const struct move *move, const struct choices *choices);
