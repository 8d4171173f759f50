/* SPDX-License-Identifier: MIT */
#include "counters/countable.h"

static const struct event_sources sources = { .sysfs = "/sys" };

void trials_close_at(struct trials *trials)
{
	while (trials->count > 0)
		close(trials->fds[--trials->count]);
}

/* These say nothing about the event. */
static bool is_our_trouble(int failure)
{
	return failure == -ENOMEM || failure == -EMFILE || failure == -ENFILE ||
	       failure == -EPIPE || failure == -EAGAIN;
}

static int try_clock(unsigned cpu, const struct opener *opener, struct trials *trials,
		     struct error *error)
{
	struct event_part part = { .attr = { .type = PERF_TYPE_SOFTWARE } };
	struct event_spec clock = { .software = true, .parts = &part, .part_count = 1 };
	int fd = counter_ask_own(opener, COUNTER_CLOCK, cpu, 0, NULL);

	if (fd >= 0) {
		trials->fds[trials->count++] = fd;
		return 0;
	}
	event_explain_failure(&clock, &sources, fd, clock.event.unsupported);
	return error_set(error, fd == -EINVAL ? -EIO : fd, "cannot open a counter on CPU %u: %s",
			 cpu, clock.event.unsupported);
}

static void leave_guests_out(struct event_spec *spec)
{
	char *note = spec->event.note;
	size_t length = strlen(note);

	if (!spec->host_only)
		snprintf(note + length, sizeof(spec->event.note) - length,
			 "%sguests are left out, as the kernel demands", length ? "; " : "");
	spec->host_only = true;
}

/* Opens the members of a group that count on this CPU, together, but never starts them. */
static int try_group(struct event_specs *specs, size_t leader, unsigned cpu,
		     const struct opener *opener, struct trials *trials, bool *tried)
{
	CLEANUP(trials_close) struct trials group = { 0 };
	bool keep = true;

	group_for_each(i, specs, leader) {
		struct event_spec *spec = &specs->specs[i];
		struct counter_request request = {
			.role = COUNTER_EVENT,
			.spec = spec,
			.cpu = cpu,
			.group_fd = group.count ? group.fds[0] : -1,
			.cgroup_fd = -1,
			.argument = group.count ? 0 : COUNTER_DISABLED,
		};
		int fd;

		while (request.part < spec->part_count &&
		       !cpu_list_has(&spec->parts[request.part].cpus, cpu))
			request.part++;
		if (spec->event.unsupported[0] || request.part == spec->part_count)
			continue;
		fd = counter_try(opener, &request);
		if (is_our_trouble(fd))
			return fd;
		if (fd < 0)
			event_explain_failure(spec, &sources, fd, spec->event.unsupported);
		else
			group.fds[group.count++] = fd;
		if (request.argument & COUNTER_HOST_ONLY)
			leave_guests_out(spec);
		keep &= spec->software || fd < 0;
		tried[i] = true;
	}
	while (keep && group.count > 0 && trials->count < ARRAY_SIZE(trials->fds))
		trials->fds[trials->count++] = group.fds[--group.count];
	return 0;
}

/* Hotplug changes the CPUs that a PMU lists. */
static bool same_cpus(const struct event_spec *a, const struct event_spec *b)
{
	for (size_t i = 0; a->part_count == b->part_count && i < a->part_count; i++)
		if (memcmp(&a->parts[i].cpus, &b->parts[i].cpus, sizeof(struct cpu_list)) != 0)
			return false;
	return a->part_count == b->part_count;
}

/* A group that is being counted needs no trial, and its members stay as they were found. */
static bool keep_verdicts(struct event_specs *specs, size_t leader,
			  const struct event_specs *running, bool *tried)
{
	const struct event_spec *old[EVENTS_MAX];
	bool counted = false;

	group_for_each(i, specs, leader) {
		int index = counter_successor(&specs->specs[i], running);

		if (index < 0 || !same_cpus(&specs->specs[i], &running->specs[index]))
			return false;
		old[i] = &running->specs[index];
		counted |= !old[i]->event.unsupported[0];
	}
	if (!counted)
		return false;
	group_for_each(i, specs, leader) {
		specs->specs[i].event = old[i]->event;
		specs->specs[i].host_only = old[i]->host_only;
		tried[i] = true;
	}
	return true;
}

/* Tries each part on the first CPU that has it, unless its group was tried there just now. */
static int try_events(struct event_specs *specs, const struct event_specs *running,
		      const struct cpu_list *cpus, const struct opener *opener,
		      struct trials *trials, bool *tried)
{
	struct cpu_list done = { 0 };
	bool kept = false;

	for (size_t i = 0; i < specs->count; i++) {
		const struct event_spec *spec = &specs->specs[i];

		if (spec->leader == i) {
			done = (struct cpu_list){ 0 };
			kept = running && keep_verdicts(specs, i, running, tried);
		}
		for (size_t part = 0; !kept && part < spec->part_count; part++) {
			struct cpu_list usable = spec->parts[part].cpus;
			unsigned cpu;
			int r;

			cpu_list_intersect(&usable, cpus);
			cpu = cpu_list_next(&usable, 0);
			if (cpu == CPUS_MAX || cpu_list_has(&done, cpu))
				continue;
			cpu_list_put(&done, cpu, true);
			r = try_group(specs, spec->leader, cpu, opener, trials, tried);
			if (r < 0)
				return r;
		}
	}
	return 0;
}

int find_countable(struct event_specs *specs, const struct event_specs *running,
		   const struct cpu_list *cpus, const struct opener *opener, struct trials *trials,
		   struct error *error)
{
	bool tried[EVENTS_MAX] = { 0 };
	int r = running ? 0 : try_clock(cpu_list_next(cpus, 0), opener, trials, error);

	if (r < 0)
		return r;
	r = try_events(specs, running, cpus, opener, trials, tried);
	if (r < 0)
		return error_set(error, r, "cannot open the counters: %s", strerror(-r));
	for (size_t i = 0; i < specs->count; i++) {
		struct event *event = &specs->specs[i].event;

		if (!tried[i] && !specs->specs[i].is_wait && !event->unsupported[0])
			snprintf(event->unsupported, sizeof(event->unsupported),
				 "its PMU is on none of the CPUs being counted (see the cpus "
				 "setting)");
	}
	return check_any_countable(specs, error);
}

int check_any_countable(const struct event_specs *specs, struct error *error)
{
	for (size_t i = 0; i < specs->count; i++)
		if (!specs->specs[i].event.unsupported[0])
			return 0;
	return error_set(error, -ENODEV,
			 "no event can be counted (%s: %s); choose others with --events: "
			 "\"cgperfctl events\" lists them",
			 specs->specs[0].event.name, specs->specs[0].event.unsupported);
}

struct event_set *events_of(const struct event_specs *specs)
{
	struct event_set *events = event_set_new(specs->count);

	for (size_t i = 0; events && i < specs->count; i++)
		events->events[i] = specs->specs[i].event;
	return events;
}

bool same_events(const struct event_specs *a, const struct event_specs *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++)
		if (counter_successor(&a->specs[i], b) != (int)i ||
		    !streq(a->specs[i].event.unsupported, b->specs[i].event.unsupported) ||
		    !same_cpus(&a->specs[i], &b->specs[i]))
			return false;
	return a->count == b->count;
}
