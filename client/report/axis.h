/* SPDX-License-Identifier: MIT */
/* Where the ticks of an axis go. */
#pragma once

#include "common/util.h"

#define TICKS_MAX 12

struct tick {
	double time;
	bool is_minor; /* a narrow screen leaves it out */
	char label[24];
};

/* At round local times from `start` to `end`, in seconds since the epoch. Returns how many. */
size_t axis_of_time(double start, double end, struct tick ticks[TICKS_MAX]);

/* The round distance between ticks, of which up to five reach `peak`. */
double axis_spacing(double peak);
