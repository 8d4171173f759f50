/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The maps and settings of the BPF program. */
#pragma once

#include "engine/bpf/shared.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "kernel.h"

/*
 * The verifier follows every path through an inlined function at each of its calls, but checks a
 * global one once. Inside loops that decides how long the daemon takes to start. For older
 * kernels such a function takes only numbers, and must return one.
 */
#define VERIFIED_ONCE __attribute__((noinline))

const volatile __u32 hierarchy; /* 0 is cgroup v2 */
const volatile __u64 long_wait_ns;
const volatile __u32 bank_bytes;
const volatile __u32 directory_mask;
const volatile __u32 process_places; /* in the first tier; 0 if processes are not kept */

__u64 lost_cgroups, lost_others, lost_waiters;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define rarely(condition) __builtin_expect(!!(condition), 0)

/* 0 if `now` is less, as the clocks of two CPUs can be. A comparison would make three branches. */
static __always_inline __u64 since(__u64 now, __u64 before)
{
	__s64 is_less = (__s64)(now - before) >> 63;

	barrier_var(is_less);
	return (now - before) & ~is_less;
}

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

/* Each CPU's run queue, if the last flush found it idle. */
struct idle_queue {
	struct rq *rq;
	__u64 switches;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_RDONLY); /* or the daemon could have any address read */
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct idle_queue));
} idle_queues SEC(".maps");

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

/* For each CPU and bank, a hash table for each tier. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct process_account));
} processes SEC(".maps");

/* By pid: the low half of a process's start time, above the pid of its first parent. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} births SEC(".maps");

#define HOLDS_MAX 4096
#define THROTTLES_MAX 128

/* A CPU's recent past. Its run queue's lock guards it, and its head in the CPU's state. */
struct timeline {
	/* The last throttle of some of its queues. */
	struct throttle_note {
		__u64 queue, since_ns;
		__u64 queue_throttled_ns; /* when it began */
		__u64 turn_ns;		  /* since the one before it ended */
	} throttles[THROTTLES_MAX];

	/* A ring. In each, one cgroup held the CPU from the end of the one before. */
	struct hold {
		__u64 end_ns, holder;
	} holds[HOLDS_MAX];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct timeline));
} timelines SEC(".maps");

#define WAITERS_MAX 16384

/* The usual wait has no past, and touches one cache line. */
struct waiter {
	__u32 pid;	/* 0 if the place is free */
	__u32 arrivals; /* the scheduler's count of its turns: this is stale once that has risen */
	__u64 ready_ns; /* 0 until it waits for a CPU */
	bool began_throttled, has_past;

	/* At the start of the present leg. `queue` is 0 if its throttle clock is not known. */
	__u64 run_delay, queue, queue_throttled_ns, reference_ns;

	struct waiter_past {
		__u64 blocked_since_ns, blocked_ns;  /* on I/O: while it is, and after */
		__u64 legs_ns, holder, throttled_ns; /* of the legs before the present one */
	} past;
} __attribute__((aligned(128)));

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE); /* for its alignment */
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct waiter));
	__uint(max_entries, WAITERS_MAX);
} waiters SEC(".maps");

static __always_inline struct cpu_state *state_of(__u32 cpu_number)
{
	return bpf_map_lookup_elem(&cpus, &cpu_number);
}

/* Before Linux 6.12 and its backports, the ring's lock sleeps on PREEMPT_RT. */
static __always_inline bool ring_lock_sleeps(void)
{
	return bpf_core_field_exists(((struct bpf_ringbuf *)0)->spinlock.lock);
}

__u64 senders;

/* No hook may sleep, least of all the scheduler's. So one that would have to wait gives up. */
static __always_inline bool output_alone(void *message, __u64 size, __u64 flags)
{
	bool sent;

	__sync_fetch_and_add(&senders, 1);
	sent = *(volatile __u64 *)&senders == 1 &&
	       bpf_ringbuf_output(&notifications, message, size, flags) == 0;
	__sync_fetch_and_add(&senders, -1);
	return sent;
}

/* The daemon reads these at each tick, and is woken before that only if it matters. */
static __always_inline void send(void *message, __u64 size, bool urgent, __u64 *lost)
{
	bool wake = urgent ||
		    bpf_ringbuf_query(&notifications, BPF_RB_AVAIL_DATA) > NOTIFY_RING_BYTES / 8;
	__u64 flags = wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;

	if (ring_lock_sleeps() ? !output_alone(message, size, flags)
			       : bpf_ringbuf_output(&notifications, message, size, flags) != 0)
		__sync_fetch_and_add(lost, 1);
}
