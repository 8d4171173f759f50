/* SPDX-License-Identifier: MIT */
/* The archive has the same time at three levels of detail. Each is summed from the one before. */
#pragma once

#include "history/block.h"

enum level {
	LEVEL_INTERVALS,
	LEVEL_MINUTES,
	LEVEL_HOURS,
	LEVELS,
};

#define NS_PER_MINUTE (60 * NS_PER_S)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)
#define NS_PER_DAY (24 * NS_PER_HOUR)

/* The most that one of its summaries covers. 0 for intervals. */
static inline uint64_t level_length(enum level level)
{
	return level == LEVEL_INTERVALS ? 0 : level == LEVEL_MINUTES ? NS_PER_MINUTE : NS_PER_HOUR;
}

/* When the minute or hour began that a record is counted in. */
static inline uint64_t level_period(enum level level, const struct record *record)
{
	return record_middle(record) - record_middle(record) % MAX(level_length(level), 1);
}

#define ARCHIVE_BYTES_MIN ((uint64_t)256 << 10)

struct archive_limits {
	uint64_t bytes;
	uint64_t keep_ns[LEVELS];
};
