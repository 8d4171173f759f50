/* SPDX-License-Identifier: MIT */
/* The few workloads that have the most of something. */
#pragma once

#include "common/util.h"

/* Takes the highest score above 0 out of `scores`, and returns its index, or -1. */
static inline int take_highest(double *scores, size_t count)
{
	int highest = -1;

	for (size_t i = 0; i < count; i++)
		if (scores[i] > (highest < 0 ? 0 : scores[highest]))
			highest = (int)i;
	if (highest >= 0)
		scores[highest] = 0;
	return highest;
}

/*
 * The same for up to `most`, highest first, that have at least `share` of the highest score.
 * Returns how many there were.
 */
static inline size_t take_several(double *scores, size_t count, int *chosen, size_t most,
				  double share)
{
	double highest = 0;
	size_t taken = 0;

	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, scores[i]);
	for (size_t i = 0; i < count; i++)
		scores[i] = scores[i] < share * highest ? 0 : scores[i];
	while (taken < most && (chosen[taken] = take_highest(scores, count)) >= 0)
		taken++;
	return taken;
}

/* The place of `workload` in `chosen`, or `count` if it has none. */
static inline size_t place_among(const int *chosen, size_t count, int workload)
{
	size_t place = 0;

	while (place < count && chosen[place] != workload)
		place++;
	return place;
}
