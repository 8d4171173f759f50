/* SPDX-License-Identifier: MIT */
/* The hooks time themselves, and the reads of their counters. */
#pragma once

#include "sources.h"

/* Reading the clock twice would add a tenth to a switch. So one run stands for about this many. */
#define RUNS_PER_TIMING 64
#define RUN_MAX_NS 1000000 /* in a longer one, the virtual CPU was not running */
#define TIMED_READS 3

/* These two stand around a hook that runs with interrupts off. */
static __always_inline void start_timing(struct cpu_state *cpu)
{
	if (rarely(--cpu->timing.runs_left < 0))
		cpu->timing.began_ns = bpf_ktime_get_ns();
}

static __always_inline void stop_timing(struct cpu_state *cpu)
{
	struct timing *timing = &cpu->timing;
	__u64 took_ns, gap;

	if (!rarely(timing->runs_left < 0))
		return;
	took_ns = bpf_ktime_get_ns() - timing->began_ns;
	timing->ns += MIN(took_ns, RUN_MAX_NS) * (timing->gap + 1);
	timing->runs += timing->gap + 1;
	/* At random, or a ping-pong would show one side only; and often at first, for a quick
	 * start. */
	gap = MIN(timing->runs / 4, 2 * RUNS_PER_TIMING);
	timing->gap = bpf_get_prandom_u32() % (gap + 1);
	timing->runs_left = (__s32)timing->gap;
}

/* The quickest of a few reads. It is 0 if the event is off the PMU, where a read costs nothing. */
VERIFIED_ONCE int time_source(__u32 cpu_number, __u64 index)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct bpf_perf_event_value before, after;
	__u64 least_ns = RUN_MAX_NS;
	struct source *source;

	if (!cpu || index >= SOURCES_MAX)
		return 0;
	source = &cpu->plan.sources[index];
	cpu->read_ns[index] = 0;
	if (is_tallied(source) || !read_timed(cpu_number, source, &before))
		return 0;
	for (int i = 0; i < TIMED_READS; i++) {
		__u64 began_ns = bpf_ktime_get_ns(), took_ns;

		bpf_perf_event_read(&counters, counter_index(cpu_number, source));
		took_ns = bpf_ktime_get_ns() - began_ns;
		least_ns = MIN(least_ns, took_ns);
	}
	if (read_timed(cpu_number, source, &after) && after.running > before.running)
		cpu->read_ns[index] = least_ns;
	return 0;
}

/*
 * A hook cannot see the time that the kernel takes to call it, which is much of its cost. But it
 * shows between two hooks on one tracepoint. The daemon attaches these for a moment at start.
 */
struct calibration calibration;

static __always_inline struct call_time *next_call_time(void)
{
	__u32 count = calibration.count;

	if (bpf_get_smp_processor_id() != calibration.cpu || count >= CALL_TIMES)
		return NULL;
	return &calibration.calls[count];
}

SEC("tp_btf/sched_switch")
int before_call(void *context)
{
	struct call_time *call = next_call_time();

	if (call) {
		call->first_ns = bpf_ktime_get_ns();
		call->second_ns = bpf_ktime_get_ns();
	}
	return 0;
}

SEC("tp_btf/sched_switch")
int after_call(void *context)
{
	struct call_time *call = next_call_time();

	if (call && call->second_ns) {
		call->called_ns = bpf_ktime_get_ns();
		calibration.count++;
	}
	return 0;
}
