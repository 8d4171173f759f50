/* SPDX-License-Identifier: MIT */
/* Who held each CPU lately, and laying a wait on them. All times are of the run queue's clock. */
#pragma once

#include "tables.h"

#define WALK_MAX 4
#define PAIR_PROBES 8

/* Samples are paid for by the time since the CPU last took any, so they never add much to that. */
#define SAMPLES_MAX 32
#define NS_PER_SAMPLE 65536

static __always_inline struct timeline *timeline_of(__u32 cpu_number)
{
	return bpf_map_lookup_elem(&timelines, &cpu_number);
}

/* Age 0 is the newest. */
static __always_inline struct hold *hold_at(const struct cpu_state *cpu, struct timeline *timeline,
					    __u32 age)
{
	return &timeline->holds[(cpu->head.newest - age) % HOLDS_MAX];
}

/* Notes that `holder` has had the CPU from the newest hold's end until `end_ns`. */
static __always_inline void note_hold(struct cpu_state *cpu, struct timeline *timeline,
				      __u64 holder, __u64 end_ns)
{
	cpu->head.newest += cpu->head.newest_holder != holder;
	cpu->head.newest_holder = holder;
	*hold_at(cpu, timeline, 0) = (struct hold){ end_ns, holder };
}

/* Who held a CPU at an instant. The caller must hold that CPU's run queue lock. */
VERIFIED_ONCE __u64 holder_at(__u32 cpu_number, __u64 time_ns)
{
	struct timeline *timeline = timeline_of(cpu_number);
	struct cpu_state *cpu = state_of(cpu_number);
	__u32 age = 0;

	if (!timeline || !cpu || !cpu->timeline_begun)
		return ID_UNKNOWN;
	if (time_ns > hold_at(cpu, timeline, 0)->end_ns)
		return cpu->owner.cgroup;

	/* The oldest that ended no earlier. With no branch, the verifier has one path to follow. */
	for (__u32 step = HOLDS_MAX / 2; step > 0; step /= 2) {
		__s64 earlier = (__s64)(hold_at(cpu, timeline, age + step)->end_ns - time_ns);

		earlier >>= 63;
		barrier_var(earlier);
		age += step & ~earlier;
	}
	/* Nothing says when the oldest of all began. */
	return age == HOLDS_MAX - 1 ? ID_UNKNOWN : hold_at(cpu, timeline, age)->holder;
}

/* From 0 up to, but not including, `ns`. */
static __always_inline __u64 random_part(__u64 ns)
{
	return (ns >> 8) * (bpf_get_prandom_u32() >> 16) >> 8;
}

/*
 * The holder at a random instant of the `ns` before `end_ns`. Laying all of that time on it keeps
 * the sum exact, and over many waits gives each holder its true share.
 */
static __always_inline __u64 sample_holder(__u32 cpu_number, __u64 end_ns, __u64 ns)
{
	return holder_at(cpu_number, end_ns - random_part(ns));
}

/* With no room, it takes the place of the smallest pair near it, whose time is then `other`. */
VERIFIED_ONCE int add_pair(__u32 cpu_number, __u64 waiter, __u64 holder, __u64 ns)
{
	struct cpu_state *cpu = state_of(cpu_number);
	__u64 home = (waiter * 0xff51afd7ed558ccdULL ^ holder) * 0x9e3779b97f4a7c15ULL >> 48;
	struct cpu_pair *pairs, *smallest;

	if (!cpu || ns == 0)
		return 0;
	pairs = cpu->pairs[cpu->bank & 1];
	smallest = &pairs[home % CPU_PAIRS_MAX];
	for (__u32 probe = 0; probe < PAIR_PROBES; probe++) {
		struct cpu_pair *pair = &pairs[(home + probe) % CPU_PAIRS_MAX];

		if (pair->waiter == waiter && pair->holder == holder) {
			pair->ns += ns;
			return 0;
		}
		if (pair->ns < smallest->ns)
			smallest = pair;
		if (pair->ns == 0)
			break;
	}
	cpu->evicted_pairs += smallest->ns > 0;
	cpu->has_pairs[cpu->bank & 1] = true;
	*smallest = (struct cpu_pair){ waiter, holder, ns };
	return 0;
}

VERIFIED_ONCE int blame_sample(__u32 cpu_number, __u64 waiter, __u64 end_ns, __u64 ns)
{
	return add_pair(cpu_number, waiter, sample_holder(cpu_number, end_ns, ns), ns);
}

static __always_inline __u64 samples_earned(const struct cpu_state *cpu)
{
	return MIN(1 + (cpu->task.now_ns - cpu->head.sampled_ns) / NS_PER_SAMPLE, SAMPLES_MAX);
}

/* Cuts the `ns` before `end_ns` into equal parts, and samples each. */
VERIFIED_ONCE int blame_samples(__u32 cpu_number, __u64 waiter, __u64 end_ns, __u64 ns)
{
	struct cpu_state *cpu = state_of(cpu_number);
	__u64 samples;

	if (!cpu)
		return 0;
	samples = samples_earned(cpu);
	cpu->head.sampled_ns = cpu->task.now_ns;
	for (__u32 i = 0; i < SAMPLES_MAX && i < samples; i++) {
		__u64 part_ns = ns / (samples - i);

		blame_sample(cpu_number, waiter, end_ns, part_ns);
		end_ns -= part_ns;
		ns -= part_ns;
	}
	return 0;
}

/*
 * Lays the last `ns` on this CPU on its holders: the latest few exactly, and the rest by samples.
 * If there is a rest, and few samples are paid for, those stand for all of it.
 */
VERIFIED_ONCE int blame_latest(__u32 cpu_number, __u64 waiter, __u64 ns)
{
	struct timeline *timeline = timeline_of(cpu_number);
	struct cpu_state *cpu = state_of(cpu_number);
	__u64 end_ns;

	if (!timeline || !cpu || ns == 0)
		return 0;
	end_ns = hold_at(cpu, timeline, 0)->end_ns;
	if (samples_earned(cpu) > WALK_MAX ||
	    ns <= end_ns - hold_at(cpu, timeline, WALK_MAX)->end_ns) {
		for (__u32 age = 0; age < WALK_MAX; age++) {
			__u64 held_ns = end_ns - hold_at(cpu, timeline, age + 1)->end_ns;

			add_pair(cpu_number, waiter, hold_at(cpu, timeline, age)->holder,
				 MIN(ns, held_ns));
			if (ns <= held_ns)
				return 0;
			end_ns -= held_ns;
			ns -= held_ns;
		}
	}
	return blame_samples(cpu_number, waiter, end_ns, ns);
}
