/* SPDX-License-Identifier: MIT */
#include "counters/probe.h"

#include <sys/ioctl.h>

#include "counters/counter.h"
#include "host/affinity.h"

#define COUNTERS_MAX 32
#define TURN_WAIT_MS 50 /* for a group to get its turn among those of other programs */
#define INTEL_SLOTS 0x400

int cpus_online(const struct cpu_list *allowed, struct cpu_list *online, struct error *error)
{
	int r = cpu_list_read(online, error, "/sys/devices/system/cpu/online");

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

static bool narrow(struct cpu_list *cpus, const struct cpu_list *wanted)
{
	struct cpu_list both = *cpus;

	cpu_list_intersect(&both, wanted);
	if (cpu_list_count(&both) == 0)
		return false;
	*cpus = both;
	return true;
}

static void choose_one(struct cpu_list cpus, struct cpu_list *chosen)
{
	struct cpu_list wanted, isolated;

	if (affinity_get(&wanted) == 0)
		narrow(&cpus, &wanted);
	cpus_isolated("/sys", &isolated);
	wanted = cpus;
	cpu_list_subtract(&wanted, &isolated);
	narrow(&cpus, &wanted);
	cpu_list_put(chosen, cpu_list_next(&cpus, 0), true);
}

void probe_choose_cpus(const struct pmu_list *pmus, const struct cpu_list *cpus,
		       struct cpu_list *chosen)
{
	*chosen = (struct cpu_list){ 0 };
	pmu_list_for_each(pmu, pmus) {
		struct cpu_list of_kind = *cpus;

		if (pmu->kind == PMU_CORE && narrow(&of_kind, &pmu->cpus))
			choose_one(of_kind, chosen);
	}
	if (cpu_list_count(chosen) == 0)
		choose_one(*cpus, chosen);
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

bool event_is_on_cores(const struct event_spec *spec, const struct pmu_list *pmus)
{
	const struct pmu *pmu;
	uint32_t type;

	if (spec->part_count == 0)
		return false;
	type = spec->parts[0].attr.type;
	pmu = pmu_list_find_type(pmus, type);
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW ||
	       (pmu && pmu->kind == PMU_CORE);
}

/* Events that run together. Which counter each gets is left to the kernel, which knows best. */
struct group {
	unsigned cpu, count;
	int fds[COUNTERS_MAX];
};

static void group_close_at(struct group *group)
{
	while (group->count > 0)
		close(group->fds[--group->count]);
}

static bool group_add(struct group *group, struct perf_event_attr attr)
{
	int fd = -ENOSPC;

	attr.pinned = attr.exclusive = false;
	if (group->count < COUNTERS_MAX)
		fd = open_counter(attr, group->cpu, group->count > 0 ? group->fds[0] : -1);
	if (fd >= 0)
		group->fds[group->count++] = fd;
	return fd >= 0;
}

static bool group_add_if_it_runs(struct group *group, struct perf_event_attr attr)
{
	if (!group_add(group, attr))
		return false;
	if (gets_to_run(group->fds[0]))
		return true;
	close(group->fds[--group->count]);
	return false;
}

/* An event for general counters alone. An emulated PMU may have only instructions. */
static struct perf_event_attr find_filler(const struct pmu_list *pmus, unsigned cpu)
{
	static const unsigned events[] = { PERF_COUNT_HW_BRANCH_MISSES,
					   PERF_COUNT_HW_INSTRUCTIONS };
	/* Some PMUs refuse to count in guests, and a few refuse to be told not to. */
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE };
	uint64_t kind = 0;

	pmu_list_for_each(pmu, pmus)
		if (pmus->core_count > 1 && pmu->kind == PMU_CORE && cpu_list_has(&pmu->cpus, cpu))
			kind = (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
	for (unsigned way = 0; way < 4 * ARRAY_SIZE(events); way++) {
		attr.config = events[way / 4] | (way & 2 ? 0 : kind);
		attr.exclude_guest = !(way & 1);
		if (try_counter(attr, cpu) == 0)
			break;
	}
	return attr;
}

/* Returns how many found no counter. Intel's top-down events need `slots` to lead. */
static unsigned add_events(struct group *group, const struct pmu_list *pmus,
			   const struct event_specs *specs, bool slots)
{
	unsigned left_out = 0;

	for (size_t i = 0; specs && i < specs->count; i++) {
		const struct event_spec *spec = &specs->specs[i];
		int part = event_is_on_cores(spec, pmus) ? counter_part(spec, group->cpu) : -1;
		struct perf_event_attr attr;

		if (part < 0)
			continue;
		attr = spec->parts[part].attr;
		attr.exclude_guest |= spec->host_only;
		if (slots == (attr.type == PERF_TYPE_RAW && attr.config == INTEL_SLOTS))
			left_out += !group_add_if_it_runs(group, attr);
	}
	return left_out;
}

struct counter_census probe_counters(const struct pmu_list *pmus, const struct event_specs *specs,
				     unsigned cpu)
{
	const struct perf_event_attr filler = find_filler(pmus, cpu);
	CLEANUP(group_close) struct group group = { .cpu = cpu };
	struct counter_census census = { 0 };
	unsigned left_out, spare = 0;

	while (group_add_if_it_runs(&group, filler))
		continue;
	census.free = group.count;
	while (group_add(&group, filler))
		continue;
	census.total = group.count;
	group_close_at(&group);

	left_out = add_events(&group, pmus, specs, true);
	left_out += add_events(&group, pmus, specs, false);
	while (spare < census.free && group_add_if_it_runs(&group, filler))
		spare++;
	census.needed = census.free - spare + left_out;
	return census;
}
