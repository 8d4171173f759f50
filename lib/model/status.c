/* SPDX-License-Identifier: MIT */
#include "model/status.h"

#include <assert.h>

void stats_add(struct stats *stats, struct statistic statistic)
{
	assert(stats->count < STATS_MAX);
	stats->items[stats->count++] = statistic;
}

void status_warn(struct status *status, const char *warning)
{
	assert(status->warning_count < WARNINGS_MAX);
	if (warning)
		status->warnings[status->warning_count++] = warning;
}
