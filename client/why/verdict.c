/* SPDX-License-Identifier: MIT */
#include "why/verdict.h"

#include <math.h>

static double or_zero(double value)
{
	return isnan(value) ? 0 : value;
}

/* A wait behind idle is the time that a CPU takes to wake. Nobody caused it, so it is no delay. */
static void split_delay(struct verdict *verdict, const struct facts *facts)
{
	double *ns = verdict->by_cause_ns;

	ns[CAUSE_NEIGHBOUR] = facts->behind_ns[HOLDER_NEIGHBOUR];
	ns[CAUSE_LIMIT] = or_zero(facts->now.of[MEASURE_THROTTLED]);
	ns[CAUSE_ITSELF] = facts->behind_ns[HOLDER_ITSELF];
	ns[CAUSE_IO] = or_zero(facts->now.of[MEASURE_BLOCKED]);
	ns[CAUSE_UNNAMED] = facts->behind_ns[HOLDER_OTHER] + facts->behind_ns[HOLDER_UNKNOWN];
	for (enum cause cause = 0; cause < DELAY_CAUSES; cause++)
		verdict->delay_ns += ns[cause];
}

static enum cause largest_cause(const struct verdict *verdict)
{
	enum cause largest = 0;

	for (enum cause cause = 1; cause < DELAY_CAUSES; cause++)
		if (verdict->by_cause_ns[cause] > verdict->by_cause_ns[largest])
			largest = cause;
	return largest;
}

/* Even on a quiet host, a task that wakes often has many brief waits behind housekeeping. */
static bool is_above_noise(const struct verdict *verdict, const struct facts *facts)
{
	double long_ns = or_zero(facts->now.of[MEASURE_LONG_WAITS]) * facts->long_wait_ns;
	double stalls_ns = verdict->by_cause_ns[CAUSE_LIMIT] + verdict->by_cause_ns[CAUSE_IO] +
			   MIN(long_ns, verdict->delay_ns);

	return verdict->delay_ns >= DELAY_OF_WINDOW_MIN * facts->now.interval_ns ||
	       stalls_ns >= STALLS_OF_WINDOW_MIN * facts->now.interval_ns;
}

static enum cause find_cause(const struct verdict *verdict, const struct facts *facts)
{
	const struct usage *now = &facts->now;

	if (verdict->delay_ns > DELAY_OF_RUN_MIN * or_zero(now->of[MEASURE_RAN]) &&
	    is_above_noise(verdict, facts))
		return largest_cause(verdict);
	/* A limit stops every task for the rest of its period, so even a little of it is felt. */
	if (verdict->by_cause_ns[CAUSE_LIMIT] > STALLS_OF_WINDOW_MIN * now->interval_ns)
		return CAUSE_LIMIT;
	if (isnan(now->of[MEASURE_WAITED] + now->of[MEASURE_THROTTLED] + now->of[MEASURE_BLOCKED]))
		return CAUSE_UNMEASURED;
	return CAUSE_NONE;
}

/* Every comparison with NAN is false, so what was not measured never fell. */
static void compare_with_before(struct verdict *verdict, const struct facts *facts)
{
	double cpus = usage_cpus(&facts->now), cpus_before = usage_cpus(&facts->before);

	verdict->cpus_fell = cpus_before >= COMPARED_CPUS_MIN && cpus < CPUS_FELL_TO * cpus_before;
	verdict->ipc_fell = cpus_before >= COMPARED_CPUS_MIN && cpus >= COMPARED_CPUS_MIN &&
			    usage_ipc(&facts->now) < IPC_FELL_TO * usage_ipc(&facts->before);
}

struct verdict verdict_judge(const struct facts *facts)
{
	struct verdict verdict = { 0 };

	split_delay(&verdict, facts);
	verdict.cause = find_cause(&verdict, facts);
	for (enum cause cause = 0; verdict_is_held_up(&verdict) && cause < DELAY_CAUSES; cause++)
		verdict.also[cause] =
			cause != verdict.cause &&
			verdict.by_cause_ns[cause] >= ALSO_SHARE_MIN * verdict.delay_ns;
	compare_with_before(&verdict, facts);
	return verdict;
}
