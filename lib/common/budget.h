/* SPDX-License-Identifier: MIT */
/*
 * Long work is done in steps, so that an event loop can turn between them. A function that takes a
 * budget spends from it, and returns -EAGAIN once it is used up; called again, it goes on.
 *
 * Costs are estimates in nanoseconds. No clock is read, so the steps are the same on every run.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For work that is to be done in one step. */
#define BUDGET_UNLIMITED (&(int64_t){ INT64_MAX })

/* The last expense may overdraw it, so any budget above 0 makes progress. */
static inline bool budget_spend(int64_t *budget, int64_t cost)
{
	if (*budget <= 0)
		return false;
	*budget -= cost;
	return true;
}
