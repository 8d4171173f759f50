/* SPDX-License-Identifier: MIT */
/* What is remembered of a task while it waits for a CPU or for I/O. No other task takes room. */
#pragma once

#include "tables.h"

static __always_inline struct waiter_bucket *bucket_of(__u32 pid)
{
	__u32 index = (pid * 0x9e3779b1U >> 16) % WAITER_BUCKETS;

	return bpf_map_lookup_elem(&waiters, &index);
}

/* WAITER_WAYS if it is not there. Pid 0 finds a free place. It has no branch to verify. */
static __always_inline __u64 way_of(const struct waiter_bucket *bucket, __u32 pid)
{
	__u64 way = 0, searching = 1;

	for (__u32 i = 0; i < WAITER_WAYS; i++) {
		__u64 negated = -(__u64)(bucket->pids[i] ^ pid);

		barrier_var(negated);
		searching &= negated >> 63;
		way += searching;
	}
	return way;
}

/* NULL if nothing is remembered, or if the task has since had other than that many turns. */
static __always_inline struct waiter *find_waiter(const struct task_view *task, __u32 turns)
{
	struct waiter_bucket *bucket = bucket_of(task->pid);
	__u64 way = bucket ? way_of(bucket, task->pid) : WAITER_WAYS;

	if (way >= WAITER_WAYS || bucket->waiters[way].arrivals + turns != task->arrivals)
		return NULL;
	return &bucket->waiters[way];
}

static __always_inline void forget_waiter(__u32 pid)
{
	struct waiter_bucket *bucket = bucket_of(pid);
	__u64 way = bucket ? way_of(bucket, pid) : WAITER_WAYS;

	if (way < WAITER_WAYS)
		bucket->pids[way] = 0;
}

/*
 * Remembers a task afresh, and tells since when it was blocked, if it was. With no room, it takes
 * another's place. That one keeps the part of its wait that the scheduler has, and loses the rest.
 */
static __always_inline struct waiter *new_waiter(const struct task_view *task,
						 __u64 *blocked_since_ns)
{
	struct waiter_bucket *bucket = bucket_of(task->pid);
	__u64 way;

	if (!bucket)
		return NULL;
	way = way_of(bucket, task->pid);
	if (way < WAITER_WAYS && blocked_since_ns &&
	    bucket->waiters[way].arrivals == task->arrivals)
		*blocked_since_ns = bucket->waiters[way].blocked_since_ns;
	if (way >= WAITER_WAYS)
		way = way_of(bucket, 0);
	if (way >= WAITER_WAYS) {
		way = task->pid % WAITER_WAYS;
		__sync_fetch_and_add(&lost_waiters, 1);
	}
	bucket->pids[way] = task->pid;
	bucket->waiters[way] = (struct waiter){ .arrivals = task->arrivals };
	return &bucket->waiters[way];
}
