/* SPDX-License-Identifier: MIT */
#include "counters/counter.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "counters/ring-attr.h"

static int build_attr(const struct counter_request *request, struct perf_event_attr *attr)
{
	switch (request->role) {
	case COUNTER_EVENT:
		*attr = request->spec->parts[request->part].attr;
		/* Only a group's leader can be pinned. */
		attr->pinned &= request->group_fd < 0;
		attr->disabled = request->argument == COUNTER_DISABLED;
		/* No exec enables a CPU's event, but Arm then checks that the whole group fits. */
		attr->enable_on_exec = attr->disabled;
		break;
	case COUNTER_CLOCK:
		*attr = (struct perf_event_attr){
			.type = PERF_TYPE_SOFTWARE,
			.config = PERF_COUNT_SW_CPU_CLOCK,
		};
		break;
	default:
		return ring_attr_build(request, attr);
	}
	attr->size = sizeof(*attr);
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return 0;
}

int counter_open(const struct counter_request *request)
{
	unsigned long flags =
		PERF_FLAG_FD_CLOEXEC | (request->cgroup_fd >= 0 ? PERF_FLAG_PID_CGROUP : 0);
	struct perf_event_attr attr;
	long fd = build_attr(request, &attr);

	if (fd < 0)
		return (int)fd;
	fd = syscall(SYS_perf_event_open, &attr, MAX(request->cgroup_fd, -1), request->cpu,
		     MAX(request->group_fd, -1), flags);
	return fd < 0 ? -errno : (int)fd;
}

int counter_open_clock(const struct opener *opener, unsigned cpu, struct error *error)
{
	struct counter_request request = {
		.role = COUNTER_CLOCK,
		.cpu = cpu,
		.group_fd = -1,
		.cgroup_fd = -1,
	};
	int fd = opener->open(opener->userdata, &request);

	if (fd < 0)
		return error_set(error, fd, "cannot open cpu-clock on CPU %u: %s", cpu,
				 strerror(-fd));
	return fd;
}

int counter_read(int fd, struct reading *reading)
{
	struct reading fresh;
	ssize_t size = read(fd, &fresh, sizeof(fresh));

	if (size < 0)
		return -errno;
	if (size != sizeof(fresh))
		return -EBUSY;
	*reading = fresh;
	return 0;
}

int counter_part(const struct event_spec *spec, unsigned cpu)
{
	if (spec->event.system_only || spec->event.unsupported[0])
		return -ENOENT;
	for (size_t i = 0; i < spec->part_count; i++)
		if (cpu_list_has(&spec->parts[i].cpus, cpu))
			return (int)i;
	return -ENOENT;
}

bool counter_may_be_multiplexed(const struct event_specs *specs, size_t event)
{
	group_for_each(i, specs, specs->specs[event].leader)
		if (!specs->specs[i].software)
			return true;
	return false;
}

int counter_successor(const struct event_spec *spec, const struct event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++)
		if (streq(specs->specs[i].event.name, spec->event.name) &&
		    streq(specs->specs[i].group ?: "", spec->group ?: ""))
			return (int)i;
	return -ENOENT;
}

/* Takes over a group's counters from the old set, if that has them all. */
static bool keep_group(struct counter_set *set, size_t leader, unsigned cpu,
		       const struct counter_set *old, int *kept_from)
{
	int from[EVENTS_MAX];

	group_for_each(i, set->specs, leader) {
		from[i] = -1;
		if (counter_part(&set->specs->specs[i], cpu) < 0)
			continue;
		from[i] = old->specs ? counter_successor(&set->specs->specs[i], old->specs) : -1;
		if (from[i] < 0 || old->fds[from[i]] < 0)
			return false;
	}
	group_for_each(i, set->specs, leader) {
		kept_from[i] = from[i];
		set->fds[i] = from[i] < 0 ? -1 : old->fds[from[i]];
	}
	return true;
}

/*
 * A member that joins a running group never starts if its PMU is not the leader's, and each clock
 * is a PMU of its own. So a group is enabled only once it is whole, and never added to.
 */
static int open_group(struct counter_set *set, size_t leader, struct counter_request request,
		      const struct opener *opener, struct error *error)
{
	bool braced = set->specs->specs[leader].group;

	group_for_each(i, set->specs, leader) {
		int part = counter_part(&set->specs->specs[i], request.cpu), fd;

		if (part < 0)
			continue;
		request.spec = &set->specs->specs[i];
		request.part = (size_t)part;
		request.argument = braced && request.group_fd < 0 ? COUNTER_DISABLED : 0;
		fd = opener->open(opener->userdata, &request);
		if (fd < 0)
			return error_set(error, fd, "cannot open %s on CPU %u: %s",
					 request.spec->event.name, request.cpu, strerror(-fd));
		set->fds[i] = fd;
		if (request.group_fd < 0)
			request.group_fd = fd;
	}
	if (braced && ioctl(request.group_fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
		return error_set(error, -errno, "cannot enable a group on CPU %u: %m", request.cpu);
	return 0;
}

int counter_set_update(struct counter_set *set, const struct event_specs *specs, unsigned cpu,
		       int cgroup_fd, const struct opener *opener, int kept_from[EVENTS_MAX],
		       struct error *error)
{
	const struct counter_request request = {
		.role = COUNTER_EVENT, .cpu = cpu, .group_fd = -1, .cgroup_fd = cgroup_fd
	};
	struct counter_set next = { .specs = specs };
	int r = 0;

	for (size_t i = 0; i < EVENTS_MAX; i++)
		next.fds[i] = kept_from[i] = -1;
	for (size_t i = 0; r == 0 && i < specs->count; i++)
		if (specs->specs[i].leader == i && !keep_group(&next, i, cpu, set, kept_from))
			r = open_group(&next, i, request, opener, error);

	/* Whichever set is closed must first let go of what the two have in common. */
	for (size_t i = 0; i < specs->count; i++)
		if (kept_from[i] >= 0)
			*(r < 0 ? &next.fds[i] : &set->fds[kept_from[i]]) = -1;
	counter_set_close(r < 0 ? &next : set);
	if (r == 0)
		*set = next;
	return r;
}

void counter_set_close(struct counter_set *set)
{
	for (size_t i = set->specs ? set->specs->count : 0; i-- > 0;)
		close_at(&set->fds[i]);
	set->specs = NULL;
}
