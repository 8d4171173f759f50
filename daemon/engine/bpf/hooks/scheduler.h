/* SPDX-License-Identifier: MIT */
/* Reads what the scheduler knows of a task. Kernels differ most in how they time a throttle. */
#pragma once

#include "tables.h"

#include "kernel.h"

#define MAX_RT_PRIO 100

static __always_inline bool can_measure_waits(void)
{
	return bpf_core_field_exists(((struct task_struct *)0)->sched_info.last_queued) &&
	       bpf_core_field_exists(((struct sched_entity *)0)->cfs_rq) &&
	       bpf_core_field_exists(((struct cfs_rq *)0)->rq);
}

/*
 * A queue is throttled by its group's limit, or by an ancestor's. Before Linux 6.5 that is timed
 * only by the clocks of load tracking. Those run slow with the CPU's frequency, or with
 * interrupts, so they are of use only beside a like clock: the reference.
 */
static __always_inline void read_throttle(struct task_view *view, struct cfs_rq *queue,
					  struct rq *rq)
{
	__u64 since_ns;

	if (bpf_core_field_exists(queue->throttled_clock_self_time)) {
		view->throttled_ns = queue->throttled_clock_self_time;
		view->reference_ns = rq->clock;
		since_ns = queue->throttled_clock_self;
	} else if (bpf_core_field_exists(queue->throttled_clock_pelt_time)) {
		view->throttled_ns = queue->throttled_clock_pelt_time;
		view->reference_ns = rq->clock_pelt - rq->lost_idle_time;
		since_ns = queue->throttle_count ? queue->throttled_clock_pelt : 0;
	} else {
		view->throttled_ns = queue->throttled_clock_task_time;
		view->reference_ns = rq->clock_task;
		since_ns = queue->throttle_count ? queue->throttled_clock_task : 0;
	}
	view->is_throttled = since_ns != 0;
	view->throttled_for_ns = since_ns ? since(view->reference_ns, since_ns) : 0;
	view->throttled_ns += view->throttled_for_ns;

	/* Verifiers allow no other arithmetic on a pointer. */
	view->queue = (char *)queue - (char *)rq;
}

/* `rq` is the task's, and is locked. */
static __always_inline void read_task(struct task_view *view, struct task_struct *task,
				      struct rq *rq)
{
	view->pid = task->pid;
	view->cpu = rq->cpu;
	view->now_ns = rq->clock;
	view->arrivals = task->sched_info.pcount;
	view->run_delay = task->sched_info.run_delay;
	view->queued_ns = task->sched_info.last_queued;
	view->arrival_ns = task->sched_info.last_arrival;

	view->queue = view->throttled_ns = view->is_throttled = 0;
	if (bpf_core_field_exists(task->se.cfs_rq->throttle_count) && task->prio >= MAX_RT_PRIO)
		read_throttle(view, task->se.cfs_rq, rq);
}

static __always_inline __u32 state_of_task(struct task_struct *task)
{
	return bpf_core_field_exists(task->__state) ? task->__state : task->state;
}

static __always_inline bool is_in_io(struct task_struct *task)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the macro covers every size */
	return BPF_CORE_READ_BITFIELD(task, in_iowait);
}

static __always_inline bool is_queued(struct task_struct *task)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): kernels differ in its size */
	return BPF_CORE_READ_BITFIELD(task, on_rq);
}

/* One that is preempted on its way to sleep is as good as asleep. */
static __always_inline enum departure departure_of(struct task_struct *task)
{
	if (state_of_task(task) == 0)
		return DEPARTURE_READY;
	return is_in_io(task) ? DEPARTURE_BLOCKED : DEPARTURE_ASLEEP;
}
