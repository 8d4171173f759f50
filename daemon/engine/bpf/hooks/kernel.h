/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The few fields of the kernel that the hooks read. libbpf finds their offsets at load time. */
#pragma once

#include <linux/types.h>

#define PF_EXITING 0x4

enum cgroup_subsys_id {
	perf_event_cgrp_id,
};

enum perf_event_state {
	PERF_EVENT_STATE_INACTIVE,
	PERF_EVENT_STATE_ACTIVE,
};

typedef struct {
	long value;
} local64_t;

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

struct kernfs_node {
	const char *name;
	__u64 id;
};

struct cgroup_root {
	int hierarchy_id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
	struct cgroup_root *root;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct signal_struct {
	atomic_t live;
	int nr_threads;
};

struct rq {
	__u64 nr_switches;
	int cpu;
	struct task_struct *curr;
	__u64 clock, clock_task, clock_pelt;
	unsigned long lost_idle_time;
};

struct sched_info {
	unsigned long pcount;
	__u64 run_delay, last_arrival, last_queued;
};

struct cfs_rq {
	struct rq *rq;
	int throttle_count;
	__u64 throttled_clock_self, throttled_clock_self_time;
	__u64 throttled_clock_pelt, throttled_clock_pelt_time;
	__u64 throttled_clock_task, throttled_clock_task_time;
};

struct sched_entity {
	struct cfs_rq *cfs_rq;
};

struct task_struct {
	struct sched_entity se;
	unsigned int flags;
	unsigned int sched_migrated : 1, in_iowait : 1;
	unsigned int __state; /* NOLINT(bugprone-reserved-identifier,cert-*): from Linux 5.14 */
	long state;
	int prio, on_rq;
	struct sched_info sched_info;
	int pid, tgid;
	struct task_struct *real_parent, *group_leader;
	__u64 start_time;
	char comm[16];
	struct signal_struct *signal;
	struct css_set *cgroups;
};

/* Only on PREEMPT_RT has a spinlock_t this member, and a raw one never has. */
struct bpf_ringbuf {
	struct spinlock {
		struct rt_mutex {
			void *owner;
		} lock;
	} spinlock;
};

/* The rest is for read-value.h and in-place.h. */
struct hw_perf_event {
	local64_t prev_count;
};

struct perf_event_context {
	__u64 timeoffset;
};

struct perf_event {
	struct perf_event *group_leader;
	enum perf_event_state state;
	local64_t count;
	__u64 total_time_enabled, total_time_running, tstamp;
	struct hw_perf_event hw;
	struct perf_event_context *ctx;
};

struct bpf_event_entry {
	struct perf_event *event;
};

struct bpf_array {
	void *ptrs[0];
};

#pragma clang attribute pop
