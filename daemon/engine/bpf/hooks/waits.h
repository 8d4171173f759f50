/* SPDX-License-Identifier: MIT */
/*
 * Measures each wait for a CPU as it ends. A wait has a *leg* on each CPU whose queue it was in.
 * The scheduler knows when the last leg began; the hooks remember the rest.
 */
#pragma once

#include "stand-ins.h"
#include "waiters.h"

/* What a leg was spent on, in order of time. The parts add up to its length. */
struct leg {
	__u64 before_ns, before_holder; /* for a CPU, before the last throttle */
	__u64 throttled_ns;
	__u64 after_ns; /* for a CPU, up to the leg's end */
};

/* `ns` times `part` over `whole`, to a millionth, and at most `ns`. */
static __always_inline __u64 share_of(__u64 ns, __u64 part, __u64 whole)
{
	return part >= whole ? ns : ns * ((part << 20) / whole) >> 20;
}

static __always_inline struct throttle_note *note_of(struct timeline *timeline, __u64 queue)
{
	return &timeline->throttles[(queue * 0x9e3779b97f4a7c15ULL >> 40) % THROTTLES_MAX];
}

static __always_inline void begin_wait(struct waiter *waiter, const struct task_view *task)
{
	waiter->ready_ns = task->now_ns;
	waiter->run_delay = task->run_delay;
	waiter->queue = task->queue;
	waiter->queue_throttled_ns = task->throttled_ns;
	waiter->reference_ns = task->reference_ns;
	waiter->began_throttled = task->is_throttled;
}

/* The kernel forgets when a throttle began as soon as it ends. */
static __always_inline void note_throttle(struct timeline *timeline, const struct task_view *task)
{
	struct throttle_note *note = note_of(timeline, task->queue);
	__u64 since_ns = task->now_ns - task->throttled_for_ns, ended_ns = 0;
	__u64 throttled_ns = task->throttled_ns - task->throttled_for_ns;

	if (note->queue == task->queue && note->queue_throttled_ns == throttled_ns)
		return;
	if (note->queue == task->queue)
		ended_ns = note->since_ns + since(throttled_ns, note->queue_throttled_ns);
	*note = (struct throttle_note){ task->queue, since_ns, throttled_ns,
					since(since_ns, ended_ns) };
}

/* Finds the waiting before and after the last throttle, so that nobody who ran in it is blamed. */
static __always_inline void place_throttle(struct leg *leg, const struct task_view *task,
					   const struct throttle_note *note)
{
	__u64 ended_ns = note->since_ns + since(task->throttled_ns, note->queue_throttled_ns);
	__u64 waited_ns = leg->after_ns;

	leg->after_ns = MIN(waited_ns, since(task->now_ns, ended_ns));
	leg->before_ns = waited_ns - leg->after_ns;
	/* If there were more throttles, the group's last turn between two stands for the others. */
	leg->before_holder =
		sample_holder(task->cpu, note->since_ns, MIN(leg->before_ns, note->turn_ns));
}

/* Splits the leg of that length which ends now. `waiter` may be NULL. */
static __always_inline struct leg split_leg(const struct task_view *task,
					    const struct waiter *waiter, struct timeline *timeline,
					    __u64 ns)
{
	const struct throttle_note *note = note_of(timeline, task->queue);
	bool noted = note->queue == task->queue && note->since_ns >= task->now_ns - ns;
	bool same_queue = waiter && waiter->queue == task->queue;
	struct leg leg = { .after_ns = ns };

	/* Each queue has its own clock. If the task was last seen in another, a note must tell. */
	if (same_queue && task->throttled_ns > waiter->queue_throttled_ns)
		leg.throttled_ns = share_of(ns, task->throttled_ns - waiter->queue_throttled_ns,
					    since(task->reference_ns, waiter->reference_ns));
	else if (!same_queue && noted)
		leg.throttled_ns = MIN(ns, since(task->throttled_ns, note->queue_throttled_ns));
	leg.after_ns -= leg.throttled_ns;

	if (leg.throttled_ns == 0 || leg.after_ns == 0)
		return leg;
	if (noted)
		place_throttle(&leg, task, note);
	else if (!waiter || !waiter->began_throttled)
		leg = (struct leg){ leg.after_ns, ID_UNKNOWN, leg.throttled_ns, 0 };
	return leg;
}

/* The tallies go to the open slice, which is the task's. */
static __always_inline void tally_wait(struct cpu_state *cpu, __u64 ns)
{
	cpu->waits[WAIT_CPU] += ns;
	cpu->waits[WAIT_LONG] += ns >= long_wait_ns;
}

/* The caller blames `ns`. */
static __always_inline void end_wait(struct cpu_state *cpu, const struct waiter *waiter, __u64 ns)
{
	if (waiter) {
		ns += waiter->past.legs_ns;
		cpu->waits[WAIT_THROTTLED] += waiter->past.throttled_ns;
		cpu->waits[WAIT_IO] += waiter->past.blocked_ns;
		add_pair(cpu->task.cpu, cpu->owner.cgroup, waiter->past.holder,
			 waiter->past.legs_ns);
	}
	tally_wait(cpu, ns);
	forget_waiter(cpu->task.pid);
}

/*
 * The scheduler has no stamp for a task that was woken before it was fully asleep. From Linux 6.12,
 * its stamp can also be from when the task was moved in its sleep.
 */
static __always_inline __u64 last_leg_ns(const struct task_view *task, const struct waiter *waiter)
{
	__u64 began_ns = task->queued_ns;

	if (waiter && waiter->ready_ns > began_ns)
		began_ns = waiter->ready_ns;
	return began_ns ? since(task->now_ns, began_ns) : 0;
}

/* The next six are about the CPU's `task`, at a switch. */

/* Returns the time at the wait's end that has yet to be blamed. */
VERIFIED_ONCE __u64 end_any_wait(__u32 cpu_number)
{
	struct timeline *timeline = timeline_of(cpu_number);
	struct cpu_state *cpu = state_of(cpu_number);
	struct waiter *waiter;
	struct leg leg;

	if (!cpu || !timeline)
		return 0;
	waiter = find_waiter(&cpu->task, 0);
	if (waiter && waiter->past.blocked_since_ns)
		waiter->past.blocked_ns = since(cpu->task.now_ns, waiter->past.blocked_since_ns);
	leg = split_leg(&cpu->task, waiter, timeline, last_leg_ns(&cpu->task, waiter));
	cpu->waits[WAIT_THROTTLED] += leg.throttled_ns;
	end_wait(cpu, waiter, leg.before_ns + leg.after_ns);
	add_pair(cpu_number, cpu->owner.cgroup, leg.before_holder, leg.before_ns);
	return leg.after_ns;
}

static __always_inline void task_arrives(struct cpu_state *cpu, __u32 cpu_number)
{
	const struct task_view *task = &cpu->task;
	struct waiter *waiter;
	__u64 ns;

	cpu->head.running_pid = task->pid;
	cpu->head.running_cgroup = cpu->owner.cgroup;
	if (task->pid == 0)
		return;
	/* Mostly it has waited in one queue, with no throttle, and for nothing else. */
	waiter = waiter_at(task->pid, 0);
	if (waiter && waiter->pid == task->pid && waiter->arrivals == task->arrivals &&
	    !waiter->has_past && waiter->queue == task->queue &&
	    waiter->queue_throttled_ns == task->throttled_ns) {
		ns = last_leg_ns(task, waiter);
		tally_wait(cpu, ns);
		waiter->pid = 0;
	} else {
		ns = end_any_wait(cpu_number);
	}
	blame_wait(cpu, cpu_number, ns);
}

/* It came in unseen, and is now leaving. The scheduler has kept the time. */
VERIFIED_ONCE int task_arrived_unseen(__u32 cpu_number)
{
	struct timeline *timeline = timeline_of(cpu_number);
	struct cpu_state *cpu = state_of(cpu_number);
	struct waiter *waiter;
	__u64 ns = 0;

	if (!cpu || !timeline || cpu->task.pid == 0)
		return 0;
	if (cpu->task.arrival_ns > hold_at(cpu, timeline, 0)->end_ns)
		note_hold(cpu, timeline, cpu->head.running_cgroup, cpu->task.arrival_ns);
	waiter = find_waiter(&cpu->task, 1);
	if (waiter && waiter->ready_ns)
		ns = MIN(cpu->task.run_delay - waiter->run_delay,
			 since(cpu->task.arrival_ns, waiter->ready_ns));
	end_wait(cpu, waiter, ns);
	return blame_latest(cpu_number, cpu->owner.cgroup, ns);
}

VERIFIED_ONCE int task_leaves_throttled(__u32 cpu_number)
{
	struct timeline *timeline = timeline_of(cpu_number);
	struct cpu_state *cpu = state_of(cpu_number);

	if (cpu && timeline)
		note_throttle(timeline, &cpu->task);
	return 0;
}

static __always_inline void begin_block(struct waiter *waiter, const struct task_view *task)
{
	add_past(waiter);
	waiter->past.blocked_since_ns = task->now_ns;
	waiter->ready_ns = waiter->queue = 0;
	waiter->began_throttled = false;
}

/* Its slice is still open. */
static __always_inline void task_leaves(struct cpu_state *cpu, __u32 cpu_number,
					enum departure departure)
{
	struct timeline *timeline = timeline_of(cpu_number);
	const struct task_view *task = &cpu->task;
	struct waiter *waiter;

	if (!timeline)
		return;
	if (rarely(cpu->timeline_begun && cpu->head.running_pid != task->pid))
		task_arrived_unseen(cpu_number);
	note_hold(cpu, timeline, cpu->timeline_begun ? cpu->owner.cgroup : ID_UNKNOWN,
		  task->now_ns);
	cpu->timeline_begun = true;
	if (rarely(task->is_throttled))
		task_leaves_throttled(cpu_number);

	waiter = task->pid != 0 && departure != DEPARTURE_ASLEEP ? new_waiter(task) : NULL;
	if (waiter && departure == DEPARTURE_READY)
		begin_wait(waiter, task);
	else if (waiter)
		begin_block(waiter, task);
}

static __always_inline bool measures_waits(__u32 cpu_number)
{
	const struct cpu_state *cpu = state_of(cpu_number);

	return cpu && cpu->plan.source_count > 0 && cpu->plan.measures_waits;
}

/* It has just been put in its CPU's queue. */
static __always_inline void task_wakes(const struct task_view *task, bool from_io)
{
	struct waiter *waiter;

	if (!measures_waits(task->cpu)) {
		forget_waiter(task->pid);
		return;
	}
	waiter = from_io ? find_waiter(task, 0) : NULL;
	if (waiter && waiter->past.blocked_since_ns) {
		waiter->past.blocked_ns = since(task->now_ns, waiter->past.blocked_since_ns);
		waiter->past.blocked_since_ns = 0;
	} else if (!waiter) {
		waiter = new_waiter(task);
	}
	if (waiter)
		begin_wait(waiter, task);
}

/* Earlier time is laid on one holder. Each has a chance in proportion to its part. */
static __always_inline void carry(struct waiter_past *past, __u64 holder, __u64 ns)
{
	past->legs_ns += ns;
	if (random_part(past->legs_ns) < ns)
		past->holder = holder;
}

/* If it was waiting, it has left its old CPU's queue, and the scheduler has added up the leg. */
static __always_inline void task_migrates(const struct task_view *task, __u32 new_cpu)
{
	struct timeline *timeline = timeline_of(task->cpu);
	struct waiter *waiter = find_waiter(task, 0);
	struct leg leg;

	if (!timeline || !waiter || !waiter->ready_ns || task->cpu == new_cpu)
		return;
	if (!measures_waits(new_cpu)) {
		forget_waiter(task->pid);
		return;
	}
	leg = split_leg(
		task, waiter, timeline,
		MIN(task->run_delay - waiter->run_delay, since(task->now_ns, waiter->ready_ns)));
	carry(&waiter->past, leg.before_holder, leg.before_ns);
	carry(&waiter->past, sample_holder(task->cpu, task->now_ns, leg.after_ns), leg.after_ns);
	waiter->past.throttled_ns += leg.throttled_ns;
	waiter->run_delay = task->run_delay;
	waiter->queue = 0;
}
