/* SPDX-License-Identifier: MIT */
#include "counters/probe.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#define COUNTERS_MAX 32
#define TURN_WAIT_MS 50 /* for a group to get its turn among those of other programs */

int probe_cpus(const char *setting, struct cpu_list *cpus, struct error *error)
{
	struct cpu_list chosen;
	int r = cpu_list_read("/sys/devices/system/cpu/online", cpus, error);

	if (r < 0 || !setting)
		return r;
	r = cpu_list_parse(setting, &chosen, error);
	if (r < 0)
		return r;
	cpu_list_intersect(cpus, &chosen);
	if (cpu_list_count(cpus) == 0)
		return error_set(error, -EINVAL, "none of the CPUs \"%s\" is online", setting);
	return 0;
}

static int open_counter(struct perf_event_attr attr, unsigned cpu, int leader)
{
	long fd;

	attr.size = sizeof(attr);
	attr.disabled = leader < 0;
	/*
	 * No exec enables a CPU's event, but without this Arm leaves the leader out of its count.
	 */
	attr.enable_on_exec = attr.disabled;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = syscall(SYS_perf_event_open, &attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

static int try_counter(struct perf_event_attr attr, unsigned cpu)
{
	auto_close int fd = open_counter(attr, cpu, -1);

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
		r = try_counter(spec->parts[i].attr, cpu_list_next(&usable, 0));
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

static uint64_t running_ns(int fd)
{
	uint64_t values[2];

	return read(fd, values, sizeof(values)) == sizeof(values) ? values[1] : 0;
}

/* The kernel accepts any group that would fit an empty PMU. Only running it tells more. */
static bool gets_to_run(int leader)
{
	uint64_t before_ns = running_ns(leader);
	bool ran = false;

	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	for (int waited_ms = 0; !ran && waited_ms < TURN_WAIT_MS; waited_ms++) {
		usleep(1000);
		ran = running_ns(leader) > before_ns;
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
