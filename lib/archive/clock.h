/* SPDX-License-Identifier: MIT */
/*
 * The archive keeps its records in order by a *clock* of its own, which nobody can set. That is the
 * time of day plus a *shift*. When the time of day is set, the shift changes by as much the other
 * way, and a new *era* begins. Most archives have one era, and no shift.
 */
#pragma once

#include "archive/level.h"

/* A host that starts with a wild date must not age its whole archive away. */
#define DOWNTIME_MAX_NS (30 * NS_PER_DAY)

/* It has the clocks above `after_ns`, up to `until_ns`. */
struct era {
	uint64_t after_ns, until_ns, shift_ns;
};

/* A shift may be negative, as an int64_t. Both results stay between 0 and COUNT_MAX. */
uint64_t clock_from_time(uint64_t time_ns, uint64_t shift_ns);

static inline uint64_t clock_to_time(uint64_t clock_ns, uint64_t shift_ns)
{
	return clock_from_time(clock_ns, -shift_ns);
}

static inline uint64_t clock_of(const struct block *block, const struct record *record)
{
	return clock_from_time(record->time_ns, block->shift_ns);
}

/*
 * The shift for a record that comes after one with `clock_ns` and `shift_ns`. `adjoins` says that
 * no time passed between the two.
 */
uint64_t clock_next_shift(uint64_t clock_ns, uint64_t shift_ns, const struct record *record,
			  bool adjoins);
