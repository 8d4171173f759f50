/* SPDX-License-Identifier: MIT */
#include "counters/counter.h"

#include <sys/syscall.h>

#include "counters/ring-attr.h"

static int build_attr(const struct counter_request *request, struct perf_event_attr *attr)
{
	switch (request->role) {
	case COUNTER_EVENT:
		*attr = request->spec->parts[request->part].attr;
		/* Only a group's leader can be pinned. */
		attr->pinned &= request->group_fd < 0;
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

int counter_open_clock(const struct opener *opener, unsigned cpu, int cgroup_fd)
{
	struct counter_request request = {
		.role = COUNTER_CLOCK,
		.cpu = cpu,
		.group_fd = -1,
		.cgroup_fd = cgroup_fd,
	};

	return opener->open(opener->userdata, &request);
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

int counter_successor(const struct event_spec *spec, const struct event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++)
		if (streq(specs->specs[i].event.name, spec->event.name) &&
		    streq(specs->specs[i].group ?: "", spec->group ?: ""))
			return (int)i;
	return -ENOENT;
}

/* The first member of the event's group that is open, if that is not the event itself. */
static int leader_fd(const struct counter_set *set, size_t event)
{
	for (size_t i = set->specs->specs[event].leader; i < event; i++)
		if (set->fds[i] >= 0)
			return set->fds[i];
	return -1;
}

static int open_missing(struct counter_set *set, unsigned cpu, int cgroup_fd,
			const struct opener *opener, struct error *error)
{
	for (size_t i = 0; i < set->specs->count; i++) {
		const struct event_spec *spec = &set->specs->specs[i];
		int part = counter_part(spec, cpu), fd;

		if (part < 0 || set->fds[i] >= 0)
			continue;
		fd = opener->open(opener->userdata, &(struct counter_request){
							    .role = COUNTER_EVENT,
							    .spec = spec,
							    .part = (size_t)part,
							    .cpu = cpu,
							    .group_fd = leader_fd(set, i),
							    .cgroup_fd = cgroup_fd,
						    });
		if (fd < 0)
			return error_set(error, fd, "cannot open %s on CPU %u: %s",
					 spec->event.name, cpu, strerror(-fd));
		set->fds[i] = fd;
	}
	return 0;
}

int counter_set_update(struct counter_set *set, const struct event_specs *specs, unsigned cpu,
		       int cgroup_fd, const struct opener *opener, int kept_from[EVENTS_MAX],
		       struct error *error)
{
	struct counter_set next = { .specs = specs };
	int r;

	for (size_t i = 0; i < EVENTS_MAX; i++)
		next.fds[i] = kept_from[i] = -1;
	for (size_t old = 0; set->specs && old < set->specs->count; old++) {
		int i = counter_successor(&set->specs->specs[old], specs);

		if (i >= 0 && set->fds[old] >= 0 && counter_part(&specs->specs[i], cpu) >= 0) {
			next.fds[i] = set->fds[old];
			kept_from[i] = (int)old;
		}
	}
	r = open_missing(&next, cpu, cgroup_fd, opener, error);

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
