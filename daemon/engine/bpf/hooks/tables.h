/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The maps and settings of the BPF program. */
#pragma once

#include "engine/bpf/shared.h"

#include <bpf/bpf_helpers.h>

/*
 * The verifier follows every path through an inlined function at each of its calls, but checks a
 * global one once. Inside loops that decides how long the daemon takes to start. For older
 * kernels such a function takes only numbers, and must return one.
 */
#define VERIFIED_ONCE __attribute__((noinline))

const volatile __u32 hierarchy; /* 0 is cgroup v2 */
const volatile __u32 bank_bytes;
const volatile __u32 directory_mask;

__u64 lost_cgroups, lost_others;

/* The loader sets the sizes. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct cpu_state));
} cpus SEC(".maps");

/* Two for each CPU: the daemon reads one while the hooks fill the other. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} banks SEC(".maps");

/* For each CPU, a hash table of account numbers. It is never cleared: see find_account(). */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} directories SEC(".maps");

struct spill_table {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(key_size, sizeof(struct spill_key));
	__uint(value_size, sizeof(struct spill_value));
} spill0 SEC(".maps"), spill1 SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, NOTIFY_RING_BYTES);
} notifications SEC(".maps");

static __always_inline struct cpu_state *state_of(__u32 cpu_number)
{
	return bpf_map_lookup_elem(&cpus, &cpu_number);
}

/* The daemon reads these at each tick, and is woken before that only if it matters. */
static __always_inline void send(void *message, __u64 size, bool urgent, __u64 *lost)
{
	bool wake = urgent ||
		    bpf_ringbuf_query(&notifications, BPF_RB_AVAIL_DATA) > NOTIFY_RING_BYTES / 8;

	if (bpf_ringbuf_output(&notifications, message, size,
			       wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(lost, 1);
}
