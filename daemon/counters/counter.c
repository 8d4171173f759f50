/* SPDX-License-Identifier: MIT */
#include "counters/counter.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

int counter_open(const struct counter_request *request)
{
	unsigned long flags =
		PERF_FLAG_FD_CLOEXEC | (request->cgroup_fd >= 0 ? PERF_FLAG_PID_CGROUP : 0);
	struct perf_event_attr attr;
	long fd = counter_attr_build(request, &attr);

	if (fd < 0)
		return (int)fd;
	fd = syscall(SYS_perf_event_open, &attr, MAX(request->cgroup_fd, -1), request->cpu,
		     MAX(request->group_fd, -1), flags);
	return fd < 0 ? -errno : (int)fd;
}

static int open_here(UNUSED void *userdata, const struct counter_request *request)
{
	return counter_open(request);
}

const struct opener opener_here = { open_here, NULL };

static int ask(const struct opener *opener, struct counter_request request)
{
	if (request.spec && request.spec->host_only)
		request.argument |= COUNTER_HOST_ONLY;
	return opener->open(opener->userdata, &request);
}

int counter_try(const struct opener *opener, struct counter_request *request)
{
	const struct perf_event_attr *attr = &request->spec->parts[request->part].attr;
	int fd = ask(opener, *request);

	/* :G and :H say for themselves where to count. */
	if (fd != -EOPNOTSUPP || request->spec->software || attr->exclude_guest ||
	    attr->exclude_host)
		return fd;
	request->argument |= COUNTER_HOST_ONLY;
	fd = ask(opener, *request);
	if (fd < 0)
		request->argument &= ~COUNTER_HOST_ONLY;
	return fd;
}

static const char *cure_for(int failure, enum counter_role role)
{
	if (failure == -EACCES || failure == -EPERM)
		return " (needs CAP_PERFMON, or CAP_SYS_ADMIN if kernel.perf_event_paranoid is 3)";
	if (role == COUNTER_RING_LEADER && (failure == -ENOENT || failure == -EINVAL))
		return " (needs Linux 5.13 with CONFIG_CGROUP_PERF; the native engine does not)";
	if (role == COUNTER_RING_EVENT && failure == -EINVAL)
		return " (it cannot follow cgroup-switches; leave it out, or use another engine)";
	return failure == -EMFILE ? " (raise the limit on open files)" : "";
}

int counter_ask(const struct opener *opener, const struct counter_request *request,
		struct error *error)
{
	int fd = ask(opener, *request);
	const char *name = request->spec			  ? request->spec->event.name
			   : request->role == COUNTER_RING_LEADER ? "cgroup-switches"
			   : request->role == COUNTER_RING_NAMES  ? "the feed of new cgroups"
								  : "cpu-clock";

	if (fd < 0)
		return error_set(error, fd, "cannot open %s on CPU %u: %s%s", name, request->cpu,
				 strerror(-fd), cure_for(fd, request->role));
	return fd;
}

int counter_ask_own(const struct opener *opener, enum counter_role role, unsigned cpu,
		    uint32_t argument, struct error *error)
{
	struct counter_request request = {
		.role = role, .cpu = cpu, .group_fd = -1, .cgroup_fd = -1, .argument = argument
	};

	return counter_ask(opener, &request, error);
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

/* Other tables can give a name another meaning. */
static bool same_encoding(const struct event_spec *a, const struct event_spec *b)
{
	for (size_t i = 0; i < MIN(a->part_count, b->part_count); i++)
		if (memcmp(&a->parts[i].attr, &b->parts[i].attr, sizeof(a->parts[i].attr)) != 0)
			return false;
	return true;
}

int counter_successor(const struct event_spec *spec, const struct event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++)
		if (streq(specs->specs[i].event.name, spec->event.name) &&
		    streq(specs->specs[i].group ?: "", spec->group ?: "") &&
		    same_encoding(&specs->specs[i], spec))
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
		fd = counter_ask(opener, &request, error);
		if (fd < 0)
			return fd;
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
