/* SPDX-License-Identifier: MIT */
#include "engine/native/self-count.h"

#define SLIVER_NS (2 * NS_PER_MS)
#define SLIVERS_IN_STEP 16

/* A parent and a child are multiplexed apart, so only their estimates can be subtracted. */
static uint64_t estimate(const struct reading *reading)
{
	struct estimate estimate = { 0 };

	estimate_add(&estimate, reading);
	return estimate.amount.value;
}

static bool is_blind(const struct reading *reading)
{
	return reading->running_ns == 0 && reading->enabled_ns > 0;
}

/*
 * The kernel starts a cgroup's time some microseconds before its counters. Scaling up a turn that
 * was little longer than that would give a count that is wrong by most of itself.
 */
static bool is_sliver(const struct reading *reading)
{
	return reading->running_ns < MIN(SLIVER_NS, reading->enabled_ns / SLIVERS_IN_STEP);
}

/* amount * part / whole, but no more than the amount. */
static uint64_t fraction(uint64_t amount, uint64_t part, uint64_t whole)
{
	return part >= whole ? amount : (uint64_t)((unsigned __int128)amount * part / whole);
}

void self_count_enter(struct self_count *self, struct self_count *parent)
{
	self->step = reading_since(self->fetched, self->last);
	self->last = self->fetched;
	if (!parent)
		return;
	if (is_sliver(&self->step))
		self->step.count = self->step.running_ns = 0;
	if (is_blind(&self->step))
		parent->blind_ns += self->step.enabled_ns;
	else
		parent->owed = count_add(parent->owed, estimate(&self->step));
}

struct reading self_count_settle(struct self_count *self, uint64_t own_ns)
{
	struct reading step = self->step;
	uint64_t value = estimate(&step);

	/* Children that were not measured are taken to have counted at the same rate. */
	if (self->blind_ns > 0)
		value -= fraction(value, self->blind_ns, step.enabled_ns);
	value = pay_off(value, &self->owed);
	if (is_blind(&step))
		self->owed = 0;
	self->step = (struct reading){ 0 };
	self->blind_ns = 0;

	return (struct reading){
		.count = fraction(value, step.running_ns, step.enabled_ns),
		.enabled_ns = own_ns,
		.running_ns = fraction(own_ns, step.running_ns, step.enabled_ns),
	};
}
