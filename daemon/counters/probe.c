/* SPDX-License-Identifier: MIT */
#include "counters/probe.h"

#include <sys/ioctl.h>

#include "counters/counter.h"

#define COUNTERS_MAX 32
#define TURN_WAIT_MS 50 /* for a group to get its turn among those of other programs */

int cpus_online(const struct cpu_list *allowed, struct cpu_list *online, struct error *error)
{
	int r = cpu_list_read("/sys/devices/system/cpu/online", online, error);

	if (r >= 0)
		cpu_list_intersect(online, allowed);
	return r;
}

int probe_cpus(const char *setting, struct cpu_list *cpus, struct error *error)
{
	struct cpu_list chosen;
	int r;

	memset(&chosen, 0xff, sizeof(chosen));
	r = setting ? cpu_list_parse(setting, &chosen, error) : 0;
	if (r >= 0)
		r = cpus_online(&chosen, cpus, error);
	if (r >= 0 && setting && cpu_list_count(cpus) == 0)
		return error_set(error, -EINVAL, "none of the CPUs \"%s\" is online", setting);
	return r;
}

static int open_counter(struct perf_event_attr attr, unsigned cpu, int leader)
{
	const struct event_spec spec = { .parts = &(struct event_part){ .attr = attr } };

	return counter_open(
		&(struct counter_request){ .spec = &spec,
					   .cpu = cpu,
					   .group_fd = leader,
					   .cgroup_fd = -1,
					   .argument = leader < 0 ? COUNTER_DISABLED : 0 });
}

static int try_counter(struct perf_event_attr attr, unsigned cpu)
{
	auto_close int fd = open_counter(attr, cpu, -1);

	return MIN(fd, 0);
}

static int try_part(const struct event_spec *spec, size_t part, unsigned cpu)
{
	struct counter_request request = { .spec = spec,
					   .part = part,
					   .cpu = cpu,
					   .group_fd = -1,
					   .cgroup_fd = -1,
					   .argument = COUNTER_DISABLED };
	auto_close int fd = counter_try(&opener_here, &request);

	return MIN(fd, 0);
}

int probe_event(const struct event_spec *spec, const struct cpu_list *cpus)
{
	int r = -ENODEV;

	for (size_t i = 0; i < spec->part_count; i++) {
		struct cpu_list usable = spec->parts[i].cpus;

		cpu_list_intersect(&usable, cpus);
		if (cpu_list_count(&usable) == 0)
			continue;
		r = try_part(spec, i, cpu_list_next(&usable, 0));
		if (r < 0)
			break;
	}
	return r;
}

int probe_software_event(unsigned config, unsigned cpu)
{
	return try_counter((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE, .config = config },
			   cpu);
}

/* The kernel accepts any group that would fit an empty PMU. Only running it tells more. */
static bool gets_to_run(int leader)
{
	struct reading before = { 0 }, now;
	bool ran = false;

	counter_read(leader, &before);
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	for (int waited_ms = 0; !ran && waited_ms < TURN_WAIT_MS; waited_ms++) {
		usleep(1000);
		ran = counter_read(leader, &now) == 0 && now.running_ns > before.running_ns;
	}
	ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
	return ran;
}

void probe_counters(unsigned cpu, unsigned *total, unsigned *available)
{
	/* No fixed counter takes branch misses. An emulated PMU may have only instructions. */
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_BRANCH_MISSES };
	int fds[COUNTERS_MAX];
	unsigned count;

	if (try_counter(attr, cpu) < 0)
		attr.config = PERF_COUNT_HW_INSTRUCTIONS;
	*available = 0;
	for (count = 0; count < COUNTERS_MAX; count++) {
		fds[count] = open_counter(attr, cpu, count > 0 ? fds[0] : -1);
		if (fds[count] < 0)
			break;
		if (*available == count && gets_to_run(fds[0]))
			++*available;
	}
	*total = count;
	while (count > 0)
		close(fds[--count]);
}
