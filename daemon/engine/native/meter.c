/* SPDX-License-Identifier: MIT */
#include "engine/native/meter.h"

#include <sys/ioctl.h>

int meter_update(struct meter *meter, const struct event_specs *specs, unsigned cpu, int cgroup_fd,
		 const struct opener *opener, struct error *error)
{
	auto_free struct account *accounts = calloc(specs->count, sizeof(*accounts));
	int kept_from[EVENTS_MAX], r;

	if (!accounts)
		return error_no_memory(error);
	r = counter_set_update(&meter->set, specs, cpu, cgroup_fd, opener, kept_from, error);
	if (r < 0)
		return r;
	for (size_t i = 0; meter->accounts && i < specs->count; i++)
		if (kept_from[i] >= 0)
			accounts[i] = meter->accounts[kept_from[i]];
	free(meter->accounts);
	meter->accounts = TAKE(accounts);
	return 0;
}

void meter_close(struct meter *meter)
{
	counter_set_close(&meter->set);
	free(TAKE(meter->accounts));
	meter->time_ns = meter->owed_ns = 0;
}

void meter_bequeath(const struct meter *meter, struct meter *parent)
{
	if (!meter->accounts || !parent->accounts)
		return;
	parent->owed_ns += meter->owed_ns;
	/* During a reload the two may count different events. */
	for (size_t i = 0; i < meter->set.specs->count; i++) {
		int heir = counter_successor(&meter->set.specs->specs[i], parent->set.specs);

		if (heir >= 0)
			parent->accounts[heir].owed =
				count_add(parent->accounts[heir].owed, meter->accounts[i].owed);
	}
}

static bool fetch_event(struct meter *meter, size_t event)
{
	const struct event_spec *spec = &meter->set.specs->specs[event];
	struct reading *fetched = &meter->accounts[event].fetched;
	bool leader_is_off = meter->off_pmu >> spec->leader & 1;
	int r = leader_is_off ? -EBUSY : counter_read(meter->set.fds[event], fetched);

	if (r == -EBUSY) {
		/* A pinned group that has lost the PMU stays off until it is enabled again. */
		if (!leader_is_off)
			ioctl(meter->set.fds[event], PERF_EVENT_IOC_ENABLE, 0);
		meter->off_pmu |= UINT64_C(1) << event;
		return true;
	}
	/* Older kernels let a cgroup's two times drift apart even where nothing is multiplexed. */
	if (!counter_may_be_multiplexed(meter->set.specs, event))
		fetched->running_ns = fetched->enabled_ns;
	return r == 0;
}

bool meter_fetch(struct meter *meter)
{
	bool whole = true;

	meter->off_pmu = 0;
	for (size_t i = 0; i < meter->set.specs->count; i++)
		whole &= meter->set.fds[i] < 0 || fetch_event(meter, i);
	return whole;
}

void meter_enter(struct meter *meter, struct meter *parent)
{
	size_t count = meter->set.specs->count;

	/* With no counter to say how long it ran, it must still not pass for idle. */
	meter->time_ns = meter->off_pmu != 0;
	for (size_t i = 0; i < count; i++) {
		account_enter(&meter->accounts[i], parent ? &parent->accounts[i] : NULL);
		meter->time_ns = MAX(meter->time_ns, meter->accounts[i].step.enabled_ns);
	}
	for (size_t i = 0; i < count; i++) {
		if (!(meter->off_pmu >> i & 1))
			continue;
		meter->accounts[i].step = (struct reading){ .enabled_ns = meter->time_ns };
		if (parent)
			parent->accounts[i].blind_ns += meter->time_ns;
	}
	if (parent)
		parent->owed_ns += meter->time_ns;
}

void meter_settle(struct meter *meter, struct ledger *ledger, unsigned cpu, uint64_t owner)
{
	struct reading readings[EVENTS_MAX];
	struct charge charge = {
		.cpu = cpu,
		.cgroup_id = owner,
		.time_ns = pay_off(meter->time_ns, &meter->owed_ns),
		.readings = readings,
	};
	bool ran = charge.time_ns > 0;

	for (size_t i = 0; i < meter->set.specs->count; i++) {
		readings[i] = meter->set.fds[i] < 0
				      ? (struct reading){ 0 }
				      : account_settle(&meter->accounts[i], charge.time_ns);
		ran |= readings[i].count > 0;
	}
	if (ran)
		ledger_charge(ledger, &charge);
}
