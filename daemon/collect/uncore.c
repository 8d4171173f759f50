/* SPDX-License-Identifier: MIT */
/* The kernel moves these counters off a CPU that goes offline, so they need no reopening. */
#include "collect/uncore.h"

#include "base/log.h"

struct uncore_counter {
	const struct event_spec *spec;
	size_t event, part;
	unsigned cpu;
	int fd;
	struct reading last;
};

static struct uncore_counter *find_same(const struct uncore *uncore,
					const struct uncore_counter *wanted)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct uncore_counter *counter = &uncore->counters[i];

		if (counter->cpu == wanted->cpu && counter->part == wanted->part &&
		    streq(counter->spec->event.name, wanted->spec->event.name))
			return counter;
	}
	return NULL;
}

static int open_one(struct uncore *uncore, const struct uncore *old, struct uncore_counter counter,
		    const struct opener *opener, struct error *error)
{
	struct counter_request request = {
		.role = COUNTER_EVENT,
		.spec = counter.spec,
		.part = counter.part,
		.cpu = counter.cpu,
		.group_fd = -1,
		.cgroup_fd = -1,
	};
	bool stays = find_same(old, &counter);

	if (!GROW(uncore->counters, uncore->capacity, uncore->count + 1))
		return error_no_memory(error);
	counter.fd = stays ? -1 : counter_ask(opener, &request, error);
	if (!stays && counter.fd < 0)
		return -EIO;
	uncore->counters[uncore->count++] = counter;
	return 0;
}

static void warn_if_partial(const struct event_spec *spec, const struct cpu_list *cpus)
{
	for (size_t part = 0; part < spec->part_count; part++) {
		cpu_list_for_each(cpu, &spec->parts[part].cpus) {
			if (cpu_list_has(cpus, cpu))
				continue;
			log_warning("%s covers part of the machine: it is also counted through "
				    "CPU %u, which the cpus setting leaves out",
				    spec->event.name, cpu);
			return;
		}
	}
}

int uncore_open(struct uncore *uncore, const struct uncore *old, const struct event_specs *specs,
		const struct cpu_list *cpus, const struct opener *opener, struct error *error)
{
	int r = 0;

	for (size_t event = 0; event < specs->count; event++) {
		const struct event_spec *spec = &specs->specs[event];

		if (!spec->event.system_only || spec->event.unsupported[0])
			continue;
		warn_if_partial(spec, cpus);
		for (size_t part = 0; part < spec->part_count; part++)
			cpu_list_for_each(cpu, &spec->parts[part].cpus)
				if (r == 0 && cpu_list_has(cpus, cpu))
					r = open_one(uncore, old,
						     (struct uncore_counter){ .spec = spec,
									      .event = event,
									      .part = part,
									      .cpu = cpu },
						     opener, error);
	}
	return r;
}

void uncore_inherit(struct uncore *uncore, struct uncore *old)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct uncore_counter *counter = &uncore->counters[i];
		struct uncore_counter *earlier = find_same(old, counter);

		if (earlier) {
			counter->fd = take_fd(&earlier->fd);
			counter->last = earlier->last;
		}
	}
}

void uncore_collect(struct uncore *uncore, struct ledger *ledger, uint64_t elapsed_ns)
{
	for (size_t i = 0; i < uncore->count; i++) {
		struct uncore_counter *counter = &uncore->counters[i];
		struct reading readings[EVENTS_MAX] = { 0 }, now;

		readings[counter->event].enabled_ns = elapsed_ns;
		if (counter_read(counter->fd, &now) == 0) {
			now.count >>= counter->spec->dropped_bits;
			readings[counter->event] = reading_since(now, counter->last);
			counter->last = now;
		}
		ledger_count(ledger, counter->cpu, (struct reading){ 0 }, readings);
	}
}

void uncore_close_at(struct uncore *uncore)
{
	for (size_t i = 0; i < uncore->count; i++)
		close_at(&uncore->counters[i].fd);
	free(uncore->counters);
	*uncore = (struct uncore){ 0 };
}
