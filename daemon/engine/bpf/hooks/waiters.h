/* SPDX-License-Identifier: MIT */
/* What is remembered of a task while it waits for a CPU or for I/O. No other task takes room. */
#pragma once

#include "tables.h"

#define WAITER_PROBES 8
#define WAITER_STRIDE 2731

/* Probe 0 is the task's home. Tasks that began together are neighbours, and share pages. */
static __always_inline struct waiter *waiter_at(__u32 pid, __u32 probe)
{
	__u32 index = (pid + probe * WAITER_STRIDE) % WAITERS_MAX;

	return bpf_map_lookup_elem(&waiters, &index);
}

/* The first of the places of `pid` that `tenant` has, or WAITER_PROBES. Pid 0 has the free ones. */
VERIFIED_ONCE int probe_for(__u32 pid, __u32 tenant)
{
	for (__u32 probe = 0; probe < WAITER_PROBES; probe++) {
		const struct waiter *waiter = waiter_at(pid, probe);

		if (waiter && waiter->pid == tenant)
			return (int)probe;
	}
	return WAITER_PROBES;
}

/* With no room, it takes another's. That one keeps the part of its wait that the scheduler has. */
VERIFIED_ONCE int probe_for_room(__u32 pid)
{
	int probe = probe_for(pid, pid);

	if (probe == WAITER_PROBES)
		probe = probe_for(pid, 0);
	if (probe != WAITER_PROBES)
		return probe;
	__sync_fetch_and_add(&lost_waiters, 1);
	return 0;
}

static __always_inline void add_past(struct waiter *waiter)
{
	if (!waiter->has_past)
		waiter->past = (struct waiter_past){ 0 };
	waiter->has_past = true;
}

/* NULL if nothing is remembered, or if the task has since had other than that many turns. */
static __always_inline struct waiter *find_waiter(const struct task_view *task, __u32 turns)
{
	__u32 probe = probe_for(task->pid, task->pid);
	struct waiter *waiter = probe != WAITER_PROBES ? waiter_at(task->pid, probe) : NULL;

	if (!waiter || waiter->arrivals + turns != task->arrivals)
		return NULL;
	add_past(waiter);
	return waiter;
}

VERIFIED_ONCE int forget_waiter(__u32 pid)
{
	__u32 probe = probe_for(pid, pid);
	struct waiter *waiter = probe != WAITER_PROBES ? waiter_at(pid, probe) : NULL;

	if (waiter)
		waiter->pid = 0;
	return 0;
}

/* Remembers a task afresh. The caller says what it waits for. */
static __always_inline struct waiter *new_waiter(const struct task_view *task)
{
	struct waiter *waiter = waiter_at(task->pid, 0);

	if (rarely(waiter && waiter->pid != 0))
		waiter = waiter_at(task->pid, probe_for_room(task->pid));
	if (!waiter)
		return NULL;
	waiter->pid = task->pid;
	waiter->arrivals = task->arrivals;
	waiter->has_past = false;
	return waiter;
}
