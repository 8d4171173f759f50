/* SPDX-License-Identifier: MIT */
#include "engine/stopwatch.h"

struct reading stopwatch_lap(struct stopwatch *watch)
{
	/* From after one read until before the next, so that being slow never looks like skew. */
	uint64_t passed_ns = now_ns(CLOCK_MONOTONIC_RAW) - watch->last_read_ns, counted_ns;
	struct reading now;

	if (counter_read(watch->fd, &now) < 0)
		return (struct reading){ 0 };
	counted_ns = count_since(now.count, watch->last.count);
	passed_ns = watch->last_read_ns ? MAX(passed_ns, counted_ns) : counted_ns;
	watch->last = now;
	watch->last_read_ns = now_ns(CLOCK_MONOTONIC_RAW);
	return (struct reading){ counted_ns, passed_ns, passed_ns };
}

bool stopwatch_has_stopped(const struct stopwatch *watch)
{
	struct reading now;

	return counter_read(watch->fd, &now) == 0 && now.enabled_ns == watch->last.enabled_ns;
}
