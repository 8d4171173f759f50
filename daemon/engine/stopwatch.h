/* SPDX-License-Identifier: MIT */
/* A CPU's cpu-clock beside real time. It shows skew, and that a CPU has been offline. */
#pragma once

#include "host/counter.h"

struct stopwatch {
	int fd; /* of a COUNTER_CLOCK; negative while it is closed */
	struct reading last;
	uint64_t last_read_ns; /* a time just after `last` was read */
};

/* What ledger_count() takes as the clock, since the lap before. The first only starts it. */
struct reading stopwatch_lap(struct stopwatch *watch);

/* Whether it has stood still since the last lap, as it does for good once its CPU goes offline. */
bool stopwatch_has_stopped(const struct stopwatch *watch);

/* The time for which a CPU was offline is a gap, and no skew. */
static inline struct reading lap_of_dead_cpu(struct reading lap)
{
	return (struct reading){ lap.count, lap.count, lap.count };
}
