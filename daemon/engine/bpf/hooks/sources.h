/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Reads what a CPU's counters advanced by into its slice. */
#pragma once

#include "tables.h"

#include <bpf/bpf_core_read.h>

#include "read-value.h"

#define for_each_source(i, plan) for (__u32 i = 0; i < SOURCES_MAX && i < (plan)->source_count; i++)

/* Moves `*last` up to `now`, and returns by how much. A value that falls has counted nothing. */
static __always_inline __u64 advance(__u64 *last, __u64 now)
{
	__u64 step = now > *last ? now - *last : 0;

	*last += step;
	return step;
}

static __always_inline __u32 counter_index(__u32 cpu_number, const struct source *source)
{
	return cpu_number * HANDLES_PER_CPU + source->handle;
}

static __always_inline bool read_timed(__u32 cpu_number, const struct source *source,
				       struct bpf_perf_event_value *value)
{
	return read_value(&counters, counter_index(cpu_number, source),
			  cpu_number * HANDLES_PER_CPU + CLOCK_HANDLE, value);
}

/* If the kernel marks migrated tasks in another way, their counter is read like any other. */
static __always_inline bool can_tally_migrations(void)
{
	return bpf_core_field_exists(((struct task_struct *)0)->sched_migrated);
}

static __always_inline bool is_tallied(const struct source *source)
{
	return source->kind == SOURCE_SWITCHES ||
	       (source->kind == SOURCE_MIGRATIONS && can_tally_migrations());
}

/* The circumstances of a cut. */
#define CUT_AT_SWITCH 1	       /* the kernel counts it just after the hook */
#define CUT_AT_CGROUP_SWITCH 2 /* likewise */
#define CUT_CHECK_TALLIES 4    /* they may have missed something */
#define CUT_NEXT_PLAN 8	       /* the source is one that is about to be adopted */

/* Unlike the newer helper, this one does not work out the times. A failed read gives 0. */
static __always_inline __u64 read_count(__u32 cpu_number, struct source *source, __u32 cut)
{
	__s64 count = (__s64)bpf_perf_event_read(&counters, counter_index(cpu_number, source));

	source->failed = count < 0;
	if (count < 0)
		return 0;
	if (source->kind == SOURCE_SWITCHES && cut & CUT_AT_SWITCH)
		return count + 1;
	return source->kind == SOURCE_CGROUP_SWITCHES && cut & CUT_AT_CGROUP_SWITCH ? count + 1
										    : count;
}

static __always_inline void advance_source(struct cpu_state *cpu, __u32 cpu_number,
					   struct source *source, __u32 cut)
{
	__u64 tally = source->kind == SOURCE_SWITCHES ? cpu->switches : cpu->migrations;
	__u64 count = tally + source->tally_offset;
	struct bpf_perf_event_value value;
	__u8 word = source->word;

	if (source->kind == SOURCE_TIMED) {
		/* On failure this gives zeros, which advance nothing. */
		source->failed = !read_timed(cpu_number, source, &value);
		cpu->slice[word] = advance(&source->last.counter, value.counter);
		cpu->slice[(__u8)(word + 1)] = advance(&source->last.enabled, value.enabled);
		cpu->slice[(__u8)(word + 2)] = advance(&source->last.running, value.running);
		return;
	}
	if (!is_tallied(source) || cut & CUT_CHECK_TALLIES) {
		count = read_count(cpu_number, source, cut);
		source->tally_offset = count - tally;
	}
	cpu->slice[word] = advance(&source->last.counter, count);
}

VERIFIED_ONCE int read_source(__u32 cpu_number, __u64 index, __u32 cut)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (cpu && index < SOURCES_MAX)
		advance_source(
			cpu, cpu_number,
			&(cut & CUT_NEXT_PLAN ? &cpu->next_plan : &cpu->plan)->sources[index], cut);
	return 0;
}

/* Notes where a source stands for the system: in `baseline` if it has just been adopted. */
VERIFIED_ONCE int read_system(__u32 cpu_number, __u64 index, bool adopted)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct system_reading *reading;
	const struct source *source;

	if (!cpu || index >= SOURCES_MAX)
		return 0;
	source = &cpu->plan.sources[index];
	reading = &(adopted ? cpu->baseline : cpu->counted)[index];
	reading->value = source->last;
	reading->cut_at = source->last.counter;
	reading->failed = source->failed;
	if (is_tallied(source))
		reading->failed = !read_timed(cpu_number, source, &reading->value);
	return 0;
}

/* A counter that stays goes on from its last reading, so that nothing falls between the plans. */
VERIFIED_ONCE int adopt_source(__u32 cpu_number, __u64 index)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct source *source;
	__u64 kept_from;

	if (!cpu || index >= SOURCES_MAX)
		return 0;
	source = &cpu->next_plan.sources[index];
	kept_from = source->kept_from;
	barrier_var(kept_from);
	if (kept_from >= SOURCES_MAX)
		return read_source(cpu_number, index, CUT_NEXT_PLAN | CUT_CHECK_TALLIES);
	source->last = cpu->plan.sources[kept_from].last;
	source->tally_offset = cpu->plan.sources[kept_from].tally_offset;
	source->failed = cpu->plan.sources[kept_from].failed;
	return 0;
}
