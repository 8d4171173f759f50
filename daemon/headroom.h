/* SPDX-License-Identifier: MIT */
/* Gives memory back: what starting took, and under a limit the oldest history. */
#pragma once

#include "history/history.h"

/* Once the daemon has started. */
void headroom_shed_start(void);

/* Leaves room for the next tick and a reply. It is cheap enough for every interval. */
void headroom_keep(struct history *history);

/* After an allocation has failed. */
void headroom_recover(struct history *history);
