/* SPDX-License-Identifier: MIT */
/*
 * Blame where switches are rapid. A cgroup's waits are laid end to end, and cut at random points.
 * Whoever held the CPU at one point *stands in* for the holders up to the next. So most waits cost
 * one addition, the sum stays exact, and each holder gets its true share on average.
 */
#pragma once

#include "blame.h"

/* Switches are rapid once this many have come in less than this much time each. */
#define RAPID_SWITCHES 64
#define RAPID_SWITCH_NS 32768

/* The points come about this far apart, by whichever measure is shorter. */
#define STAND_IN_WAITS 16
#define STAND_IN_NS 50000000

#define STAND_IN_EXPIRY_NS 200000000
#define STAND_IN_PROBES 4

static __always_inline bool note_pace(struct cpu_state *cpu)
{
	__u64 now_ns = cpu->task.now_ns, lead_ns = since(cpu->paced_ns, now_ns);

	cpu->paced_ns =
		now_ns + MIN(lead_ns + RAPID_SWITCH_NS, 2 * RAPID_SWITCHES * RAPID_SWITCH_NS);
	return lead_ns > RAPID_SWITCHES * RAPID_SWITCH_NS;
}

static __always_inline struct stand_in *stand_in_at(struct cpu_state *cpu, __u32 probe)
{
	__u64 index = ((__u32)cpu->owner.cgroup + probe) % STAND_INS_MAX;

	barrier_var(index);
	return index < STAND_INS_MAX ? &cpu->stand_ins[cpu->bank & 1][index] : NULL;
}

static __always_inline bool stands_in(const struct stand_in *stand_in, const struct cpu_state *cpu)
{
	return stand_in->pair.waiter == cpu->owner.cgroup &&
	       cpu->task.now_ns - stand_in->chosen_ns < STAND_IN_EXPIRY_NS;
}

static __always_inline void lay_on(struct stand_in *stand_in, __u64 ns)
{
	stand_in->pair.ns += ns;
	stand_in->left_ns -= ns;
	stand_in->waits++;
}

/* The probe of the owner's stand-in, or else of the oldest one. */
VERIFIED_ONCE int probe_for_stand_in(__u32 cpu_number)
{
	struct cpu_state *cpu = state_of(cpu_number);
	__u64 oldest = ~0ULL; /* its time above its probe */

	for (__u32 probe = 0; cpu && probe < STAND_IN_PROBES; probe++) {
		const struct stand_in *stand_in = stand_in_at(cpu, probe);

		if (!stand_in || stand_in->pair.waiter == cpu->owner.cgroup)
			return (int)probe;
		oldest = MIN(oldest, stand_in->chosen_ns * STAND_IN_PROBES + probe);
	}
	return (int)(oldest % STAND_IN_PROBES);
}

/* The same as blame_wait(), for a wait that its stand-in may not cover. */
VERIFIED_ONCE int blame_past_stand_in(__u32 cpu_number, __u64 ns)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct stand_in *stand_in = cpu ? stand_in_at(cpu, probe_for_stand_in(cpu_number)) : NULL;
	__u64 now_ns, point_ns, gap_ns, span_ns = ns, left_ns, part_ns = 0;

	if (!stand_in)
		return 0;
	now_ns = cpu->task.now_ns;
	if (!stands_in(stand_in, cpu)) {
		blame_latest(cpu_number, cpu->owner.cgroup, ns);
		point_ns = now_ns - random_part(ns);
		left_ns = random_part(ns);
	} else if (ns <= stand_in->left_ns) {
		lay_on(stand_in, ns);
		return 0;
	} else {
		ns -= stand_in->left_ns;
		stand_in->pair.ns += stand_in->left_ns;
		span_ns = stand_in->span_ns;
		if (stand_in->waits < STAND_IN_WAITS && now_ns - stand_in->chosen_ns < STAND_IN_NS)
			span_ns += span_ns / 2 + 1;
		else
			span_ns -= span_ns / 4;
		gap_ns = span_ns / 2 + random_part(span_ns) + 1;

		/* The points before the last one in this wait need no stand-in. */
		part_ns = ns % gap_ns;
		point_ns = now_ns - part_ns;
		left_ns = gap_ns - part_ns;
		if (ns > part_ns)
			blame_samples(cpu_number, cpu->owner.cgroup, point_ns, ns - part_ns);
	}
	add_pair(cpu_number, stand_in->pair.waiter, stand_in->pair.holder, stand_in->pair.ns);
	*stand_in = (struct stand_in){
		.pair = { cpu->owner.cgroup, holder_at(cpu_number, point_ns), part_ns },
		.left_ns = left_ns,
		.chosen_ns = now_ns,
		.span_ns = MIN(span_ns, 1U << 31),
	};
	cpu->has_stand_ins[cpu->bank & 1] = true;
	return 0;
}

/* Lays the last `ns` on this CPU, for which the arriving task waited, on its holders. */
static __always_inline void blame_wait(struct cpu_state *cpu, __u32 cpu_number, __u64 ns)
{
	struct stand_in *stand_in = stand_in_at(cpu, 0);

	if (!note_pace(cpu))
		blame_latest(cpu_number, cpu->owner.cgroup, ns);
	else if (stand_in && stands_in(stand_in, cpu) && ns <= stand_in->left_ns)
		lay_on(stand_in, ns);
	else
		blame_past_stand_in(cpu_number, ns);
}
