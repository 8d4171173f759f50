/* SPDX-License-Identifier: MIT */
/* Counts with their times, and the estimate that makes up for multiplexing. */
#pragma once

#include "common/util.h"

/* What a counter gave, laid out as the kernel returns it. */
struct reading {
	uint64_t count, enabled_ns, running_ns;
};

/*
 * Readings of one event, summed over CPUs, cgroups or intervals. For the unattributed, `raw` also
 * has the *unread* counts, which the estimates of other owners stand for.
 */
struct amount {
	uint64_t value; /* equal to `raw` if the event ran all the time, otherwise an estimate */
	uint64_t raw, enabled_ns, running_ns;
};

/* Sums stop at the largest count that readers with signed integers can take. */
#define COUNT_MAX ((uint64_t)INT64_MAX)

static inline uint64_t count_add(uint64_t a, uint64_t b)
{
	uint64_t sum;

	return __builtin_add_overflow(a, b, &sum) || sum > COUNT_MAX ? COUNT_MAX : sum;
}

static inline void counts_add(uint64_t *sums, const uint64_t *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sums[i] = count_add(sums[i], parts[i]);
}

/* A counter that fell has counted nothing; it has not wrapped. */
static inline uint64_t count_since(uint64_t now, uint64_t before)
{
	return now > before ? now - before : 0;
}

static inline struct reading reading_since(struct reading now, struct reading before)
{
	return (struct reading){
		.count = count_since(now.count, before.count),
		.enabled_ns = count_since(now.enabled_ns, before.enabled_ns),
		.running_ns = count_since(now.running_ns, before.running_ns),
	};
}

static inline void reading_add(struct reading *sum, const struct reading *part)
{
	sum->count = count_add(sum->count, part->count);
	sum->enabled_ns = count_add(sum->enabled_ns, part->enabled_ns);
	sum->running_ns = count_add(sum->running_ns, part->running_ns);
}

static inline void amount_add(struct amount *sum, const struct amount *part)
{
	sum->value = count_add(sum->value, part->value);
	sum->raw = count_add(sum->raw, part->raw);
	sum->enabled_ns = count_add(sum->enabled_ns, part->enabled_ns);
	sum->running_ns = count_add(sum->running_ns, part->running_ns);
}

/* False if its tasks ran, but only while the event was off the PMU. Readers then get null. */
static inline bool amount_is_measured(const struct amount *amount)
{
	return amount->running_ns > 0 || amount->enabled_ns == 0 || amount->value > 0;
}

/* Sums the readings that one owner has for one event, one from each CPU. Start from zeros. */
struct estimate {
	struct amount amount;
	uint64_t blind_ns; /* on CPUs where the event never ran */
};

/* For a reading that ran for less than it was enabled. */
void estimate_add_scaled(struct estimate *estimate, const struct reading *reading);

/* Scales the reading by its own times. */
static inline void estimate_add(struct estimate *estimate, const struct reading *reading)
{
	uint64_t count = reading->count, time_ns = reading->enabled_ns;

	if (reading->running_ns >= time_ns)
		amount_add(&estimate->amount, &(struct amount){ count, count, time_ns, time_ns });
	else
		estimate_add_scaled(estimate, reading);
}

/* Assumes that the CPUs which measured nothing were like the others. */
struct amount estimate_finish(const struct estimate *estimate);
