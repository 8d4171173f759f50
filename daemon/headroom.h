/* SPDX-License-Identifier: MIT */
/* Under a limit on memory, the oldest history makes way. */
#pragma once

#include "history/history.h"

/* Leaves room for the next tick and a reply. It is cheap enough for every interval. */
void headroom_keep(struct history *history);

/* After an allocation has failed. */
void headroom_recover(struct history *history);
