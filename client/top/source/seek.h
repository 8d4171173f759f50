/* SPDX-License-Identifier: MIT */
/* Moves a source through what a daemon or an archive has kept. Each fails as source_update() does.
 */
#pragma once

#include "top/source/source.h"

int seek_latest(struct source *source, const struct choices *choices);
/* To the same time, for other lines. */
int seek_again(struct source *source, const struct choices *choices);
int seek_steps(struct source *source, int64_t steps, const struct choices *choices);
int seek_time(struct source *source, const struct when *when, const struct choices *choices);
