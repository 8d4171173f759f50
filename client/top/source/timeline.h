/* SPDX-License-Identifier: MIT */
/* How busy the whole host was, and how much was held up, around the time that is shown. */
#pragma once

#include "top/source/earlier.h"

#define TIMELINE_WIDTH_MAX 256

/* Times are in seconds. What was not measured is NAN. */
struct host_mark {
	int64_t number;
	double end, recorded;
	double capacity, busy, delayed; /* CPU time that there was, was used, and was waited for */
};

/* Start from zeros. */
struct timeline {
	uint64_t mark_ns;
	struct marks visible;
	int64_t newest;
	struct host_mark marks[2 * TIMELINE_WIDTH_MAX]; /* by number, as a ring */
	struct earlier earlier;
};

/* Makes `width` marks visible, the shown one among them. */
void timeline_place(struct timeline *timeline, const struct source *source, size_t width);

/* Only its system and idle rows matter. */
void timeline_add(struct timeline *timeline, const struct cgperf_snapshot *snapshot);

/* Reads a little of what the visible marks lack. Returns whether any changed. */
bool timeline_fill(struct timeline *timeline, const struct source *source);

/* The share of the CPUs that was used, and the mean number of tasks that were held up; or NAN. */
double timeline_busy(const struct timeline *timeline, int64_t mark);
double timeline_delayed(const struct timeline *timeline, int64_t mark);
