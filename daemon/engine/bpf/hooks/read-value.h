/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Reads a counter with its times. Some 6.12 stable kernels have lost the helper for that, so there
 * the times are worked out from the kernel's own record of the event, as the helper would have.
 */
#pragma once

#include "kernel.h"

const volatile bool lacks_read_value;

static __always_inline struct perf_event *event_at(void *table, __u32 index)
{
	struct bpf_event_entry *entry;
	struct bpf_array *array;

	/* The verifier allows no arithmetic on a pointer to a map, but does on a copy of it. */
	bpf_probe_read_kernel(&array, sizeof(array), &table);
	bpf_probe_read_kernel(&entry, sizeof(entry),
			      (void **)__builtin_preserve_access_index(&array->ptrs) + index);
	return BPF_CORE_READ(entry, event);
}

/* A cpu-clock event notes the time of each read, on the clock that all events' times are on. */
static __always_inline __u64 perf_clock(void *table, __u32 clock_index)
{
	__u64 now;

	bpf_perf_event_read(table, clock_index);
	bpf_core_read(&now, sizeof(now), &event_at(table, clock_index)->hw.prev_count);
	return now;
}

/* Returns false, and gives zeros, on failure. `clock_index` is that of this CPU's cpu-clock. */
static __always_inline bool read_value(void *table, __u32 index, __u32 clock_index,
				       struct bpf_perf_event_value *value)
{
	struct perf_event *event;
	__u64 since_change;
	__s64 count;
	int state;

	if (!lacks_read_value)
		return bpf_perf_event_read_value(table, index, value, sizeof(*value)) == 0;

	*value = (struct bpf_perf_event_value){ 0 };
	count = (__s64)bpf_perf_event_read(table, index);
	if (count < 0)
		return false;
	since_change = perf_clock(table, clock_index);
	event = event_at(table, index);
	since_change += BPF_CORE_READ(event, ctx, timeoffset) - BPF_CORE_READ(event, tstamp);
	/* A member is off if its leader is. Otherwise it has a state of its own. */
	state = BPF_CORE_READ(event, group_leader, state);
	if (state >= PERF_EVENT_STATE_INACTIVE)
		state = BPF_CORE_READ(event, state);

	value->counter = count;
	value->enabled = BPF_CORE_READ(event, total_time_enabled);
	value->running = BPF_CORE_READ(event, total_time_running);
	if (state >= PERF_EVENT_STATE_INACTIVE)
		value->enabled += since_change;
	if (state >= PERF_EVENT_STATE_ACTIVE)
		value->running += since_change;
	return true;
}
