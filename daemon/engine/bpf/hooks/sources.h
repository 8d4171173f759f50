/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Reads what a CPU's counters advanced by into its slice. */
#pragma once

#include "in-place.h"
#include "owners.h"
#include "read-value.h"

#define CLOCK_TRUST_NS 1000000

#define for_each_source(i, plan) for (__u32 i = 0; i < SOURCES_MAX && i < (plan)->source_count; i++)

/* Moves `*last` up to `now`, and returns by how much. A value that falls has counted nothing. */
static __always_inline __u64 advance(__u64 *last, __u64 now)
{
	__u64 step = since(now, *last);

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
	return source->tally < (can_tally_migrations() ? NO_TALLY : TALLY_MIGRATIONS);
}

static __always_inline __u64 tally_of(const struct cpu_state *cpu, const struct source *source)
{
	/* Whatever the daemon has put there, this stays within the CPU's state. */
	return cpu->tallies[source->tally];
}

/* This CPU's, or NULL on a kernel where a task does not lead there. */
static __always_inline struct rq *runqueue(void)
{
	struct task_struct *task = current_task();

	if (!bpf_core_field_exists(task->se.cfs_rq) ||
	    !bpf_core_field_exists(((struct cfs_rq *)0)->rq) ||
	    !bpf_core_field_exists(((struct rq *)0)->nr_switches) ||
	    !bpf_core_field_exists(((struct rq *)0)->cpu))
		return NULL;
	return BPF_CORE_READ(task, se.cfs_rq, rq);
}

/* The circumstances of a cut. */
#define CUT_AT_SWITCH 1	       /* perf counts it just after the hook */
#define CUT_AT_CGROUP_SWITCH 2 /* likewise */
#define CUT_IN_PLACE 4	       /* a constant, since only on_switch() may use in-place.h */

/* Unlike the newer helper, this one does not work out the times. A failed read gives 0. */
static __always_inline __u64 read_count(__u32 cpu_number, struct source *source, __u32 cut)
{
	__s64 count = (__s64)bpf_perf_event_read(&counters, counter_index(cpu_number, source));

	source->failed = count < 0;
	if (count < 0)
		return 0;
	if (source->kind == SOURCE_SWITCHES && cut & CUT_AT_SWITCH)
		return count + 1;
	if (source->kind == SOURCE_CGROUP_SWITCHES && cut & CUT_AT_CGROUP_SWITCH)
		return count + 1;
	return count;
}

/* If the source is tallied, makes it agree with the kernel's count. Returns how far off it was. */
static __always_inline __u64 correct_tally(const struct cpu_state *cpu, __u32 cpu_number,
					   struct source *source, __u32 cut)
{
	struct rq *rq = source->kind == SOURCE_RUNQUEUE ? runqueue() : NULL;
	__u64 count, tallied;

	if (!is_tallied(source) || source->kind == SOURCE_WAIT)
		return 0;
	count = rq ? BPF_CORE_READ(rq, nr_switches) : read_count(cpu_number, source, cut);
	if (source->failed)
		return 0;
	tallied = tally_of(cpu, source) + source->tally_offset;
	source->tally_offset += count - tallied;
	return count > tallied ? count - tallied : tallied - count;
}

/* A failed read gives zeros, which advance nothing. */
static __always_inline struct bpf_perf_event_value advance_timed(__u32 cpu_number,
								 struct source *source)
{
	struct bpf_perf_event_value value;

	source->failed = !read_timed(cpu_number, source, &value);
	return (struct bpf_perf_event_value){ advance(&source->last.counter, value.counter),
					      advance(&source->last.enabled, value.enabled),
					      advance(&source->last.running, value.running) };
}

static __always_inline void put_timed(struct cpu_state *cpu, const struct source *source,
				      struct bpf_perf_event_value step)
{
	__u8 word = source->word;

	cpu->slice[word] = step.counter;
	cpu->slice[(__u8)(word + 1)] = step.enabled;
	cpu->slice[(__u8)(word + 2)] = step.running;
}

static __always_inline void advance_source(struct cpu_state *cpu, __u32 cpu_number,
					   struct source *source, __u32 cut)
{
	__u64 count;

	if (is_tallied(source)) {
		count = tally_of(cpu, source) + source->tally_offset;
	} else if (cut & CUT_IN_PLACE && reads_in_place && source->kind == SOURCE_STORED &&
		   source->handle < HANDLES_PER_CPU) {
		count = count_in_place(&counters, counter_index(cpu_number, source));
	} else if (source->kind != SOURCE_TIMED) {
		count = read_count(cpu_number, source, cut);
	} else {
		put_timed(cpu, source, advance_timed(cpu_number, source));
		return;
	}
	cpu->slice[source->word] = advance(&source->last.counter, count);
}

/*
 * The same for cpu-clock, which is three times as slow to read as the kernel's time. So it is read
 * at most once in CLOCK_TRUST_NS, and at each flush, and the kernel's time fills in between.
 */
static __always_inline void advance_clock(struct cpu_state *cpu, __u32 cpu_number, __u64 now_ns)
{
	struct source *clock = cpu->plan.sources;

	if (rarely(now_ns - cpu->clock_read_ns >= CLOCK_TRUST_NS)) {
		cpu->clock_read_ns = now_ns;
		clock->tally_offset = read_count(cpu_number, clock, 0) - now_ns;
	}
	cpu->slice[0] = advance(&clock->last.counter, now_ns + clock->tally_offset);
}

/* Reads the slice that ends here, but for counters that are rationed. */
static __always_inline void read_slice(struct cpu_state *cpu, __u32 cpu_number, __u32 cut,
				       __u64 now_ns)
{
	advance_clock(cpu, cpu_number, now_ns);
	for (__u32 i = 1; i < SOURCES_MAX && i < cpu->plain_sources; i++)
		advance_source(cpu, cpu_number, &cpu->plan.sources[i], cut);
}

/* Moves one source's new waits into the slice, and leaves its other counts to be read later. */
VERIFIED_ONCE int read_waits_only(__u32 cpu_number, __u64 index)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct source *source;

	if (!cpu || index >= SOURCES_MAX)
		return 0;
	source = &cpu->plan.sources[index];
	if (source->kind == SOURCE_WAIT)
		cpu->slice[source->word] = advance(&source->last.counter, tally_of(cpu, source));
	return 0;
}

VERIFIED_ONCE int check_source(__u32 cpu_number, __u64 index, __u32 cut)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (cpu && index < SOURCES_MAX)
		cpu->tally_corrections +=
			correct_tally(cpu, cpu_number, &cpu->plan.sources[index], cut);
	return 0;
}

/* Has the next slice end at the kernel's own counts: the tallies are checked, and the clock read.
 */
VERIFIED_ONCE int check_sources(__u32 cpu_number, __u32 cut)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (!cpu)
		return 0;
	cpu->clock_read_ns = 0;
	for_each_source(i, &cpu->plan)
		check_source(cpu_number, i, cut);
	return 0;
}

/* After a check, notes where a source stands for the system: in `baseline` if it is adopted. */
VERIFIED_ONCE int read_system(__u32 cpu_number, __u64 index, bool adopted)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct system_reading *reading;
	struct source *source;

	if (!cpu || index >= SOURCES_MAX)
		return 0;
	source = &cpu->plan.sources[index];
	reading = &(adopted ? cpu->baseline : cpu->counted)[index];
	reading->value = source->last;
	reading->cut_at = source->last.counter;
	if (is_tallied(source))
		reading->value.counter = tally_of(cpu, source) + source->tally_offset;
	reading->failed = source->failed;
	reading->unread = cpu->tares[index].unread;
	cpu->tares[index].unread = 0;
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
	cpu->tares[index].count = cpu->tares[index].running_ns = 0;
	source = &cpu->next_plan.sources[index];
	kept_from = source->kept_from;
	barrier_var(kept_from);
	if (kept_from >= SOURCES_MAX) {
		correct_tally(cpu, cpu_number, source, 0);
		advance_source(cpu, cpu_number, source, 0);
		return 0;
	}
	source->last = cpu->plan.sources[kept_from].last;
	source->tally_offset = cpu->plan.sources[kept_from].tally_offset;
	source->failed = cpu->plan.sources[kept_from].failed;
	return 0;
}
