/* SPDX-License-Identifier: MIT */
#include "engine/native/cpu-counters.h"

#include <sys/ioctl.h>

int cpu_counters_update(struct cpu_counters *counters, const struct event_specs *specs,
			unsigned cpu, int cgroup_fd, const struct opener *opener,
			struct error *error)
{
	auto_free struct self_count *events = calloc(specs->count, sizeof(*events));
	int kept_from[EVENTS_MAX], r;

	if (!events)
		return error_no_memory(error);
	r = counter_set_update(&counters->set, specs, cpu, cgroup_fd, opener, kept_from, error);
	if (r < 0)
		return r;
	for (size_t i = 0; counters->events && i < specs->count; i++)
		if (kept_from[i] >= 0)
			events[i] = counters->events[kept_from[i]];
	free(counters->events);
	counters->events = TAKE(events);
	return 0;
}

void cpu_counters_close(struct cpu_counters *counters)
{
	counter_set_close(&counters->set);
	free(TAKE(counters->events));
	counters->time_ns = counters->owed_ns = 0;
}

void cpu_counters_pass_on_debts(const struct cpu_counters *counters, struct cpu_counters *parent)
{
	if (!counters->events || !parent->events)
		return;
	parent->owed_ns += counters->owed_ns;
	/* During a reload the two may count different events. */
	for (size_t i = 0; i < counters->set.specs->count; i++) {
		int successor =
			counter_successor(&counters->set.specs->specs[i], parent->set.specs);

		if (successor >= 0)
			parent->events[successor].owed =
				count_add(parent->events[successor].owed, counters->events[i].owed);
	}
}

static bool fetch_event(struct cpu_counters *counters, size_t event)
{
	const struct event_spec *spec = &counters->set.specs->specs[event];
	struct reading *fetched = &counters->events[event].fetched;
	bool leader_is_off = counters->off_pmu >> spec->leader & 1;
	int r = leader_is_off ? -EBUSY : counter_read(counters->set.fds[event], fetched);

	if (r == -EBUSY) {
		/* A pinned group that has lost the PMU stays off until it is enabled again. */
		if (!leader_is_off)
			ioctl(counters->set.fds[event], PERF_EVENT_IOC_ENABLE, 0);
		counters->off_pmu |= UINT64_C(1) << event;
		return true;
	}
	/* Older kernels let a cgroup's two times drift apart even where nothing is multiplexed. */
	if (!counter_may_be_multiplexed(counters->set.specs, event))
		fetched->running_ns = fetched->enabled_ns;
	return r == 0;
}

bool cpu_counters_fetch(struct cpu_counters *counters)
{
	bool whole = true;

	counters->off_pmu = 0;
	for (size_t i = 0; i < counters->set.specs->count; i++)
		whole &= counters->set.fds[i] < 0 || fetch_event(counters, i);
	return whole;
}

void cpu_counters_enter(struct cpu_counters *counters, struct cpu_counters *parent)
{
	size_t count = counters->set.specs->count;

	/* With no counter to say how long it ran, it must still not pass for idle. */
	counters->time_ns = counters->off_pmu != 0;
	for (size_t i = 0; i < count; i++) {
		self_count_enter(&counters->events[i], parent ? &parent->events[i] : NULL);
		counters->time_ns = MAX(counters->time_ns, counters->events[i].step.enabled_ns);
	}
	for (size_t i = 0; i < count; i++) {
		if (!(counters->off_pmu >> i & 1))
			continue;
		counters->events[i].step = (struct reading){ .enabled_ns = counters->time_ns };
		if (parent)
			parent->events[i].blind_ns += counters->time_ns;
	}
	if (parent)
		parent->owed_ns += counters->time_ns;
}

void cpu_counters_settle(struct cpu_counters *counters, struct ledger *ledger, unsigned cpu,
			 uint64_t owner)
{
	struct reading readings[EVENTS_MAX];
	struct charge charge = {
		.cpu = cpu,
		.cgroup_id = owner,
		.time_ns = pay_off(counters->time_ns, &counters->owed_ns),
		.readings = readings,
	};
	bool ran = charge.time_ns > 0;

	for (size_t i = 0; i < counters->set.specs->count; i++) {
		readings[i] = counters->set.fds[i] < 0
				      ? (struct reading){ 0 }
				      : self_count_settle(&counters->events[i], charge.time_ns);
		ran |= readings[i].count > 0;
	}
	if (ran)
		ledger_charge(ledger, &charge);
}
