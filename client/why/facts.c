/* SPDX-License-Identifier: MIT */
#include "why/facts.h"

#include <math.h>

#include "output/column.h"
#include "util/path.h"

const struct measure_info measure_infos[MEASURES] = {
	[MEASURE_RAN] = { "cpu_clock", "cpu-clock" },
	[MEASURE_WAITED] = { "cpu_wait", "cpu-wait" },
	[MEASURE_THROTTLED] = { "cpu_throttled", "cpu-throttled" },
	[MEASURE_BLOCKED] = { "io_wait", "io-wait" },
	[MEASURE_LONG_WAITS] = { "long_waits", "long-waits" },
	[MEASURE_CYCLES] = { "cycles", "cycles" },
	[MEASURE_INSTRUCTIONS] = { "instructions", "instructions" },
	[MEASURE_CACHE_MISSES] = { "cache_misses", "cache-misses" },
};

const char *measure_lack(const struct cgperf_snapshot *snapshot, enum measure measure)
{
	const struct cgperf_event *event =
		cgperf_snapshot_find_event(snapshot, measure_infos[measure].key);

	if (!event)
		return "not among the daemon's events";
	if (cgperf_event_status(event) != CGPERF_EXACT &&
	    cgperf_event_status(event) != CGPERF_SCALED)
		return *cgperf_event_reason(event) ? cgperf_event_reason(event)
						   : cgperf_event_status_name(event);
	if (measure < TIME_MEASURES && !streq(cgperf_event_unit(event), "ns"))
		return "the daemon's config gives that name to another event";
	return NULL;
}

struct usage usage_start(const struct cgperf_snapshot *snapshot)
{
	struct usage usage = {
		.interval_ns = snapshot ? (double)cgperf_snapshot_interval_ns(snapshot) : NAN
	};

	for (enum measure measure = 0; measure < MEASURES; measure++) {
		if (!snapshot || measure_lack(snapshot, measure))
			usage.of[measure] = NAN;
		else if (measure >= MEASURE_CYCLES)
			usage.estimated |= event_is_estimated(
				cgperf_snapshot_find_event(snapshot, measure_infos[measure].key));
	}
	return usage;
}

void usage_add(struct usage *usage, const struct cgperf_row *row, enum cgperf_count kind)
{
	for (enum measure measure = 0; measure < MEASURES; measure++) {
		uint64_t count;

		if (cgperf_row_count(row, kind, measure_infos[measure].key, &count) < 0)
			usage->of[measure] = NAN;
		else
			usage->of[measure] += (double)count;
	}
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

double usage_cpus(const struct usage *usage)
{
	return ratio(usage->of[MEASURE_RAN], usage->interval_ns);
}

double usage_ipc(const struct usage *usage)
{
	return ratio(usage->of[MEASURE_INSTRUCTIONS], usage->of[MEASURE_CYCLES]);
}

double usage_mpki(const struct usage *usage)
{
	return 1000 * ratio(usage->of[MEASURE_CACHE_MISSES], usage->of[MEASURE_INSTRUCTIONS]);
}

bool facts_cover(const struct facts *facts, const char *path)
{
	return streq(path, facts->cgroup) || (facts->subtree && path_below(path, facts->cgroup));
}

static enum holder holder_of(const struct facts *facts, const char *behind)
{
	if (behind[0] == '/')
		return facts_cover(facts, behind) ? HOLDER_ITSELF : HOLDER_NEIGHBOUR;
	if (streq(behind, "idle"))
		return HOLDER_IDLE;
	return streq(behind, "other") ? HOLDER_OTHER : HOLDER_UNKNOWN;
}

int facts_add_wait(struct facts *facts, const struct cgperf_wait *wait)
{
	const char *behind = cgperf_wait_behind(wait);
	enum holder holder = holder_of(facts, behind);
	double ns = (double)cgperf_wait_ns(wait);

	if (!facts_cover(facts, cgperf_wait_cgroup(wait)) || ns == 0)
		return 0;
	facts->behind_ns[holder] += ns;
	return holder == HOLDER_NEIGHBOUR ? culprits_add(&facts->culprits, behind, ns) : 0;
}

double facts_waited_ns(const struct facts *facts)
{
	double ns = 0;

	for (enum holder holder = 0; holder < HOLDERS; holder++)
		ns += facts->behind_ns[holder];
	return ns;
}

void facts_finish(struct facts *facts)
{
	double rest_ns = facts->now.of[MEASURE_WAITED] - facts_waited_ns(facts);

	if (rest_ns > 0)
		facts->behind_ns[HOLDER_UNKNOWN] += rest_ns;
	culprits_group(&facts->culprits);
}
