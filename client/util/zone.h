/* SPDX-License-Identifier: MIT */
/* The local time zone, whose clocks skip some times and show others twice. */
#pragma once

#include "common/error.h"
#include "common/timestamp.h"

#define ZONE_OFFSET_SIZE 16

/* East of UTC, at that time. */
long zone_offset_s(time_t epoch_s);
/* The same as "+0100". Returns `text`. */
const char *zone_format_offset(time_t epoch_s, char text[ZONE_OFFSET_SIZE]);

/*
 * Finds when the local clocks show what clocks in UTC show at `wall_s`, earliest first. Returns
 * how often they do: 0, 1 or 2.
 */
size_t zone_find(time_t wall_s, time_t found[2]);

/* The daemon does not know the user's zone, so its errors have times such as " 1798078200.000". */
void zone_rewrite_times(struct error *error);
