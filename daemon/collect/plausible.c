/* SPDX-License-Identifier: MIT */
#include "collect/plausible.h"

#include <inttypes.h>

#include "base/log.h"

/*
 * A CPU that does nothing but wait for a device's registers, or pause, stays above the first. None
 * comes near the second, but a counter that wraps at the wrong width goes far past it.
 */
#define SLOWEST_NS_PER_COUNT 10000
#define FASTEST_COUNTS_PER_NS 1000

/* A hypervisor can take a busy CPU away for a while, so one slow spell proves nothing. */
#define SPELL_NS (200 * NS_PER_MS)
#define SLOW_SPELLS 3

/* Looking takes time for each share, so with very many it passes over some intervals. */
#define REST_NS_PER_SHARE (50 * NS_PER_US)

#define WARNING_NS (300 * NS_PER_S)

enum {
	KIND_CYCLES,
	KIND_INSTRUCTIONS,
	KINDS
};

/* Of one CPU and kind, in the spell so far. */
struct evidence {
	uint64_t count, running_ns; /* the system's */
	uint64_t busy_ns;	    /* in which the event ran, and so did some task */
	unsigned slow_spells;	    /* in a row, before this one */
};

/* -1 if it is neither. */
static int kind_of(const struct event_spec *spec)
{
	const struct perf_event_attr *attr = spec->part_count ? &spec->parts[0].attr : NULL;

	if (!attr || spec->event.unsupported[0] || attr->type != PERF_TYPE_HARDWARE ||
	    attr->exclude_user || attr->exclude_kernel || attr->exclude_host || attr->exclude_guest)
		return -1;
	/* The upper half names the PMU, where there are two kinds of core. */
	switch ((uint32_t)attr->config) {
	case PERF_COUNT_HW_CPU_CYCLES:
		return KIND_CYCLES;
	case PERF_COUNT_HW_INSTRUCTIONS:
		return KIND_INSTRUCTIONS;
	default:
		return -1;
	}
}

bool event_has_known_rate(const struct event_spec *spec)
{
	return kind_of(spec) >= 0;
}

/* A millisecond's grace, since a count and its times are not read at one instant. */
static bool is_too_fast(uint64_t count, uint64_t running_ns)
{
	return count / FASTEST_COUNTS_PER_NS > running_ns + NS_PER_MS;
}

bool rate_is_plausible(uint64_t count, uint64_t busy_ns, uint64_t running_ns)
{
	return count >= busy_ns / SLOWEST_NS_PER_COUNT && !is_too_fast(count, running_ns);
}

/* An engine that cannot tell idle time apart has it in the root, or unattributed. */
static bool is_surely_work(uint32_t slot, bool tells_idle)
{
	return tells_idle ? slot >= SLOT_UNATTRIBUTED : slot > SLOT_ROOT;
}

static void gather(struct evidence *evidence, const struct interval *interval, unsigned cpu,
		   size_t event, bool tells_idle)
{
	struct share share;
	const struct reading *reading = &share.readings[event];

	for (size_t at = 0;
	     shares_get(&interval->shares[cpu], &at, interval->events->count, &share);) {
		if (share.slot == SLOT_SYSTEM) {
			evidence->count = count_add(evidence->count, reading->count);
			evidence->running_ns = count_add(evidence->running_ns, reading->running_ns);
		} else if (is_surely_work(share.slot, tells_idle)) {
			evidence->busy_ns = count_add(evidence->busy_ns, reading->running_ns);
		}
	}
}

static void weigh(struct pmu_judge *judge, unsigned cpu, int kind, const char *name, uint64_t now)
{
	struct evidence *evidence = &judge->evidence[cpu * KINDS + kind];
	bool too_fast = is_too_fast(evidence->count, evidence->running_ns);
	unsigned slow_spells = 0;

	if (!too_fast && evidence->busy_ns < SPELL_NS)
		return;
	if (!too_fast &&
	    !rate_is_plausible(evidence->count, evidence->busy_ns, evidence->running_ns))
		slow_spells = MIN(evidence->slow_spells + 1, SLOW_SPELLS);
	if (too_fast || slow_spells == SLOW_SPELLS) {
		if (now >= judge->warning_ends_ns)
			log_warning("the PMU cannot be right: %s advanced by %" PRIu64
				    " while CPU %u worked for %" PRIu64 " ms",
				    name, evidence->count, cpu, evidence->busy_ns / NS_PER_MS);
		judge->warning_ends_ns = now + WARNING_NS;
		judge->verdicts++;
	}
	*evidence = (struct evidence){ .slow_spells = slow_spells };
}

static bool make_room(struct pmu_judge *judge, unsigned cpu_limit)
{
	if (cpu_limit <= judge->cpu_limit)
		return true;
	free(judge->evidence);
	judge->evidence = calloc(cpu_limit, KINDS * sizeof(struct evidence));
	judge->cpu_limit = judge->evidence ? cpu_limit : 0;
	return judge->evidence;
}

void pmu_judge_look(struct pmu_judge *judge, const struct event_specs *specs,
		    const struct interval *interval, bool tells_idle, uint64_t now)
{
	bool done[KINDS] = { 0 };

	if (now < judge->next_look_ns)
		return;
	judge->next_look_ns = now + interval_share_count(interval) * REST_NS_PER_SHARE;
	for (size_t i = 0; i < specs->count; i++) {
		int kind = kind_of(&specs->specs[i]);

		if (kind < 0 || done[kind] || !make_room(judge, interval->cpu_limit))
			continue;
		done[kind] = true;
		for (unsigned cpu = 0; cpu < interval->cpu_limit; cpu++) {
			gather(&judge->evidence[cpu * KINDS + kind], interval, cpu, i, tells_idle);
			weigh(judge, cpu, kind, specs->specs[i].event.name, now);
		}
	}
}

const char *pmu_judge_warning(const struct pmu_judge *judge, uint64_t now)
{
	return now < judge->warning_ends_ns
		       ? "the PMU's counts are implausible for a busy CPU, so trust no hardware "
			 "event; " IMPLAUSIBLE_PMU_CURE
		       : NULL;
}

void pmu_judge_release(struct pmu_judge *judge)
{
	free(TAKE(judge->evidence));
}
