/* SPDX-License-Identifier: MIT */
/*
 * A leader is multiplexed along with its hardware members, and sees no switch while they are off
 * the PMU. So software events share the first group, and every hardware event or {group} has its
 * own.
 */
#include "engine/ring/groups.h"

#include <sys/ioctl.h>

static int control(int fd, unsigned long request, unsigned long argument, struct error *error)
{
	if (ioctl(fd, request, argument) < 0)
		return error_set(error, -errno, "cannot set up a group of counters: %m");
	return 0;
}

static int add_group(struct slicer *slicer, const struct opener *opener, uint32_t argument,
		     struct error *error)
{
	struct group *groups =
		reallocarray(slicer->groups, slicer->group_count + 1, sizeof(*groups));
	struct group *group;
	int fd, r;

	if (!groups)
		return error_no_memory(error);
	slicer->groups = groups;
	fd = counter_ask_own(opener, COUNTER_RING_LEADER, slicer->cpu, argument, error);
	if (fd < 0)
		return fd;
	group = &groups[slicer->group_count++];
	*group = (struct group){ .fd = fd };
	r = control(fd, PERF_EVENT_IOC_ID, (unsigned long)&group->id, error);
	if (r < 0 || group == groups)
		return r;
	return control(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)groups[0].fd, error);
}

int groups_open(struct slicer *slicer, const struct opener *opener, size_t watermark_bytes,
		struct error *error)
{
	return add_group(slicer, opener, (uint32_t)MIN(watermark_bytes, RING_WATERMARK_MAX), error);
}

/* Gives the members that stay their new indexes, and closes the others. */
static void keep_successors(struct group *group, unsigned cpu, const struct event_specs *old,
			    const struct event_specs *specs)
{
	size_t kept = 0;

	for (size_t i = 0; i < group->member_count; i++) {
		struct member member = group->members[i];
		int event = counter_successor(&old->specs[member.event], specs);

		if (event < 0 || counter_part(&specs->specs[event], cpu) < 0) {
			close(member.fd);
			continue;
		}
		member.event = (size_t)event;
		group->members[kept++] = member;
	}
	group->member_count = kept;
}

static void close_empty_groups(struct slicer *slicer)
{
	for (size_t i = slicer->group_count; i-- > 1;) {
		if (slicer->groups[i].member_count > 0)
			continue;
		close(slicer->groups[i].fd);
		slicer->groups[i] = slicer->groups[--slicer->group_count];
	}
}

static struct group *group_of(struct slicer *slicer, size_t event)
{
	for (size_t i = 0; i < slicer->group_count; i++)
		for (size_t j = 0; j < slicer->groups[i].member_count; j++)
			if (slicer->groups[i].members[j].event == event)
				return &slicer->groups[i];
	return NULL;
}

/* The group that the event is to join, or NULL if it needs a new one. */
static struct group *home_of(struct slicer *slicer, const struct event_specs *specs, size_t event)
{
	size_t leader = specs->specs[event].leader;
	bool software = true;

	group_for_each(i, specs, leader) {
		struct group *group = group_of(slicer, i);

		if (group)
			return group;
		software &=
			specs->specs[i].software || counter_part(&specs->specs[i], slicer->cpu) < 0;
	}
	return software ? slicer->groups : NULL;
}

static int add_member(struct slicer *slicer, const struct event_specs *specs, size_t event,
		      const struct opener *opener, struct error *error)
{
	const struct event_spec *spec = &specs->specs[event];
	size_t part = (size_t)counter_part(spec, slicer->cpu);
	const struct perf_event_attr *attr = &spec->parts[part].attr;
	uint32_t flags = (attr->pinned ? RING_PINNED : 0) | (attr->exclusive ? RING_EXCLUSIVE : 0);
	struct counter_request request = { .role = COUNTER_RING_EVENT,
					   .spec = spec,
					   .part = part,
					   .cpu = slicer->cpu,
					   .cgroup_fd = -1 };
	struct group *group = home_of(slicer, specs, event);
	struct member *member;
	int fd, r = group ? 0 : add_group(slicer, opener, flags, error);

	if (r < 0)
		return r;
	group = group ?: &slicer->groups[slicer->group_count - 1];
	request.group_fd = group->fd;
	fd = counter_ask(opener, &request, error);
	if (fd < 0)
		return fd;
	member = &group->members[group->member_count++];
	*member = (struct member){ .event = event, .fd = fd };
	return control(fd, PERF_EVENT_IOC_ID, (unsigned long)&member->id, error);
}

/*
 * Some kernels start a running group's new member only when they next schedule the group. Enabling
 * another event of the leader's kind makes them do so, and unlike a restart it loses nothing.
 */
static int reschedule(const struct opener *opener, unsigned cpu, struct error *error)
{
	auto_close int fd = counter_ask_own(opener, COUNTER_RING_LEADER, cpu, 0, error);

	return fd < 0 ? fd : control(fd, PERF_EVENT_IOC_ENABLE, 0, error);
}

int groups_update(struct slicer *slicer, const struct event_specs *old,
		  const struct event_specs *specs, const struct opener *opener, struct error *error)
{
	bool added = false;
	int r = 0;

	for (size_t i = 0; old && i < slicer->group_count; i++)
		keep_successors(&slicer->groups[i], slicer->cpu, old, specs);
	close_empty_groups(slicer);
	slicer->event_count = specs->count;

	for (size_t i = 0; r == 0 && i < specs->count; i++) {
		if (counter_part(&specs->specs[i], slicer->cpu) < 0 || group_of(slicer, i))
			continue;
		r = add_member(slicer, specs, i, opener, error);
		added = true;
	}
	for (size_t i = 0; r == 0 && i < slicer->group_count; i++)
		r = control(slicer->groups[i].fd, PERF_EVENT_IOC_ENABLE, 0, error);
	return r == 0 && old && added ? reschedule(opener, slicer->cpu, error) : r;
}

/* A CPU that goes offline breaks up its groups, but each counter keeps its last value. */
static void cut_strays(struct group *group, const struct group_reading *reading)
{
	for (size_t i = 0; i < group->member_count; i++) {
		struct member *member = &group->members[i];
		struct reading alone;

		if (!group_reading_find(reading, member->id, i + 1) &&
		    counter_read(member->fd, &alone) == 0)
			member->count.cut = alone.count;
	}
}

bool group_cut(struct group *group)
{
	uint64_t words[(sizeof(struct group_reading) +
			(1 + EVENTS_MAX) * sizeof(struct group_value)) /
		       sizeof(uint64_t)];
	ssize_t size = read(group->fd, words, sizeof(words));
	const struct group_reading *reading =
		size > 0 ? group_reading_parse(words, (size_t)size / sizeof(uint64_t)) : NULL;

	group_set_cut(group, reading);
	if (reading)
		cut_strays(group, reading);
	else /* A pinned group that has lost the PMU stays off until it is enabled again. */
		control(group->fd, PERF_EVENT_IOC_ENABLE, 0, NULL);
	return reading != NULL;
}

void groups_close(struct slicer *slicer)
{
	while (slicer->group_count > 0) {
		struct group *group = &slicer->groups[--slicer->group_count];

		while (group->member_count > 0)
			close(group->members[--group->member_count].fd);
		close(group->fd);
	}
	free(TAKE(slicer->groups));
}
