/* SPDX-License-Identifier: MIT */
#include "engine/stopwatch.h"

#include <unistd.h>

#include "host/cpu-list.h"

#define PAUSES 5
#define PAUSE_US 1000

void stopwatch_lap(struct stopwatch *watch)
{
	uint64_t passed_ns = now_ns(CLOCK_MONOTONIC_RAW) - watch->resumed_ns;
	struct reading before = watch->last;
	bool read = counter_read(watch->fd, &watch->last) == 0;

	watch->lap.counted_ns = count_since(watch->last.count, before.count);
	watch->lap.passed_ns = read && watch->resumed_ns ? passed_ns : 0;
}

void stopwatch_resume(struct stopwatch *watch)
{
	watch->resumed_ns = now_ns(CLOCK_MONOTONIC_RAW);
}

static bool stands_still(const struct stopwatch *watch)
{
	struct reading now;

	return counter_read(watch->fd, &now) == 0 && now.enabled_ns == watch->last.enabled_ns;
}

static bool is_offline(unsigned cpu)
{
	struct cpu_list online;

	return cpu_list_read(&online, NULL, "/sys/devices/system/cpu/online") == 0 &&
	       !cpu_list_has(&online, cpu);
}

/* On Linux 5.10 it also stands still within a cgroup switch, where a virtual CPU can be paused. */
bool stopwatch_has_stopped(const struct stopwatch *watch, unsigned cpu)
{
	for (int pauses = 0; stands_still(watch); pauses++) {
		if (pauses == PAUSES || is_offline(cpu))
			return true;
		usleep(PAUSE_US);
	}
	return false;
}

struct lap stopwatch_shown_lap(const struct stopwatch *watch, const struct event_specs *specs,
			       const struct reading *readings)
{
	struct lap lap = watch->lap;

	/* After a read that failed, an event's count is of more than one lap. */
	for (size_t i = 0; i < specs->count; i++)
		if (readings[i].running_ns > 0 && !counter_may_be_multiplexed(specs, i) &&
		    event_is_plain(&specs->specs[i], PERF_COUNT_SW_CPU_CLOCK))
			lap.counted_ns = MIN(readings[i].count, MAX(lap.passed_ns, lap.counted_ns));
	return lap;
}

struct reading lap_result(struct lap lap, bool dead, const struct reading *readings, size_t count)
{
	uint64_t counted_ns = lap.counted_ns, passed_ns;

	/* Before Linux 6.2 each PMU is stopped by itself, which only its own events' time shows. */
	for (size_t i = 0; i < count; i++)
		if (readings[i].enabled_ns > 0)
			counted_ns = MIN(counted_ns, readings[i].enabled_ns);
	/* The time for which a CPU was offline is a gap, and no skew. */
	passed_ns = dead ? counted_ns : MAX(lap.passed_ns, counted_ns);
	return (struct reading){ counted_ns, passed_ns, passed_ns };
}
