/* SPDX-License-Identifier: MIT */
/* Values over time, one character each. */
#pragma once

#include "top/source/trends.h"

#define SPARKLINE_SIZE (TREND_MARKS * sizeof("█"))

/* NAN is a space; only 0 gets the lowest mark. */
const char *spark(double value, double largest);

/* Oldest first, scaled to the largest. */
const char *sparkline(const double *values, size_t count, char text[SPARKLINE_SIZE]);
