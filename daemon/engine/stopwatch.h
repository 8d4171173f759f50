/* SPDX-License-Identifier: MIT */
/* A CPU's cpu-clock beside real time. It shows skew, and that a CPU has been offline. */
#pragma once

#include "counters/counter.h"

struct lap {
	uint64_t counted_ns; /* by cpu-clock */
	uint64_t passed_ns;  /* for certain */
};

struct stopwatch {
	int fd; /* of a COUNTER_CLOCK; negative while it is closed */
	struct reading last;
	struct lap lap; /* the last one */
	uint64_t resumed_ns;
};

/*
 * Read the CPU's counters between these two, and call the second after opening new ones. Real time
 * runs only from the second to the next first, so that being slow never looks like skew.
 */
void stopwatch_lap(struct stopwatch *watch);
void stopwatch_resume(struct stopwatch *watch);

/* Whether it has stood still since the last lap, as it does for good once its CPU goes offline. */
bool stopwatch_has_stopped(const struct stopwatch *watch, unsigned cpu);

/*
 * The last lap, by the cpu-clock among the events if there is one. The kernel stops and starts
 * counters in turn, so two clocks do not miss the same time, and skew must tell of the one shown.
 */
struct lap stopwatch_shown_lap(const struct stopwatch *watch, const struct event_specs *specs,
			       const struct reading *readings);

/* A lap as ledger_count() takes it, given what the CPU's counters advanced by in it. */
struct reading lap_result(struct lap lap, bool dead, const struct reading *readings, size_t count);
