/* SPDX-License-Identifier: MIT */
#include "model/interval.h"

/* The two times come from different clocks, so small differences mean nothing. */
#define SKEW_NOISE 0.002
#define SKEW_NOISE_NS (200 * NS_PER_US)

double skew_fraction(uint64_t elapsed_ns, uint64_t counted_ns)
{
	uint64_t missed_ns = count_since(elapsed_ns, counted_ns);
	double fraction = missed_ns ? (double)missed_ns / (double)elapsed_ns : 0;

	return missed_ns > SKEW_NOISE_NS && fraction > SKEW_NOISE ? fraction : 0;
}

size_t interval_share_count(const struct interval *interval)
{
	size_t count = 0;

	for (unsigned cpu = 0; cpu < interval->cpu_limit; cpu++)
		count += interval->shares[cpu].count;
	return count;
}

uint32_t interval_slot_limit(const struct interval *interval)
{
	uint32_t limit = SLOT_ROOT;

	for (unsigned cpu = 0; cpu < interval->cpu_limit; cpu++)
		limit = MAX(limit, interval->shares[cpu].slot_limit);
	return limit;
}

struct interval *interval_ref(struct interval *interval)
{
	interval->references++;
	return interval;
}

void interval_unref(struct interval *interval)
{
	if (!interval || --interval->references > 0)
		return;
	changes_free(interval->changes, interval->change_count);
	shares_free(interval->shares, interval->cpu_limit);
	free(interval->blames);
	free(interval->processes);
	event_set_unref(interval->events);
	free(interval);
}

void changes_free(struct change *changes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(changes[i].name);
	free(changes);
}
