/* SPDX-License-Identifier: MIT */
/* A row's recent values, one character each. */
#pragma once

#include "top/timeline.h"

#define SPARKLINE_SIZE (TIMELINE_FRAMES * sizeof("█"))

/* Oldest first, scaled to the largest. NAN is a space; only 0 gets the lowest mark. */
const char *sparkline(const double *values, size_t count, char text[SPARKLINE_SIZE]);
