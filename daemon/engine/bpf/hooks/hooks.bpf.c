/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Cuts each CPU's time into slices, at the moments when its owner changes, and adds what the
 * counters advanced by to that owner's account.
 *
 * A CPU's state needs no lock. The scheduler's hooks run with interrupts off, and the flush runs on
 * that CPU either from an interrupt or with preemption off. on_move() has a guard of its own.
 */
#include "accounts.h"
#include "processes.h"
#include "ration.h"
#include "scheduler.h"
#include "sources.h"
#include "tasks.h"
#include "timing.h"
#include "waits.h"

#include <bpf/bpf_tracing.h>

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/*
 * The usual switch makes no call but those that read the time and counters. Where the kernel guards
 * against speculation, a return costs more than all the work around it.
 */
static __always_inline __u64 close_slice(struct cpu_state *cpu, __u32 cpu_number, __u32 cut,
					 bool check)
{
	__u64 now_ns, debt;

	if (rarely(check))
		check_sources(cpu_number, cut);
	now_ns = bpf_ktime_get_ns();
	read_slice(cpu, cpu_number, cut, now_ns);
	debt = rarely(cpu->ration.ppm) ? ration_slice(cpu, cpu_number, now_ns, check) : 0;
	charge_slice(cpu, cpu_number);
	if (rarely(debt))
		begin_skipping(&cpu->ration, cpu_number, debt);
	return now_ns;
}

/* Between two switches. It is in two halves because a chain of calls has 512 bytes of stack. */
VERIFIED_ONCE __u64 close_running_slice(__u32 cpu_number, bool check)
{
	struct cpu_state *cpu = state_of(cpu_number);

	return cpu ? close_slice(cpu, cpu_number, 0, check) : 0;
}

VERIFIED_ONCE int charge_running_process(__u32 cpu_number, __u64 now_ns)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (cpu && keeps_processes())
		charge_process(cpu, cpu_number, current_task(), now_ns, false);
	return 0;
}

static __always_inline __u32 cut_between(struct task_struct *prev, struct task_struct *next)
{
	bool cgroup_switch =
		bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id) &&
		perf_state(prev, true) != perf_state(next, true);

	return CUT_AT_SWITCH | CUT_IN_PLACE | (cgroup_switch ? CUT_AT_CGROUP_SWITCH : 0);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	__u32 cpu_number = bpf_get_smp_processor_id();
	struct cpu_state *cpu = state_of(cpu_number);
	struct owner owner;
	__u64 cut_ns = 0;
	bool missed;

	if (!cpu || cpu->plan.source_count == 0 || cpu->in_move)
		return 0;
	start_timing(cpu);
	/* As the kernel has it: a switch is the outgoing task's, a migration the incoming one's. */
	cpu->switches++;
	missed = catch_up(cpu, prev, true);
	if (can_measure_waits() && cpu->plan.measures_waits) {
		read_task(&cpu->task, prev, prev->se.cfs_rq->rq);
		task_leaves(cpu, cpu_number, departure_of(prev));
	}
	owner = owner_of(cpu, next, true);
	if (missed || !same_owner(&owner, &cpu->owner))
		cut_ns = close_slice(cpu, cpu_number, cut_between(prev, next), missed);
	if (keeps_processes() && (cut_ns || prev->tgid != next->tgid || ends_process(prev)))
		charge_process(cpu, cpu_number, prev, time_of_switch(cpu, prev, cut_ns), true);
	open_slice(cpu, next, owner, true);
	if (can_measure_waits() && cpu->plan.measures_waits) {
		read_task(&cpu->task, next, prev->se.cfs_rq->rq);
		task_arrives(cpu, cpu_number);
	}
	/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): the macro covers every size */
	if (can_tally_migrations())
		cpu->migrations += BPF_CORE_READ_BITFIELD(next, sched_migrated);
	/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
	stop_timing(cpu);
	return 0;
}

/* A task can be woken before it has left its CPU, and then does not wait. */
static __always_inline int note_wakeup(struct task_struct *task)
{
	struct cpu_state *cpu = state_of(bpf_get_smp_processor_id());
	struct task_view view = {};

	if (cpu)
		start_timing(cpu);
	if (can_measure_waits() && task->se.cfs_rq->rq->curr != task) {
		read_task(&view, task, task->se.cfs_rq->rq);
		task_wakes(&view, is_in_io(task));
	}
	if (cpu)
		stop_timing(cpu);
	return 0;
}

/* The daemon attaches these three only while it measures waits. */

SEC("tp_btf/sched_wakeup")
int BPF_PROG(on_wakeup, struct task_struct *task)
{
	return note_wakeup(task);
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(on_first_wakeup, struct task_struct *task)
{
	return note_wakeup(task);
}

SEC("tp_btf/sched_migrate_task")
int BPF_PROG(on_migration, struct task_struct *task, int new_cpu)
{
	struct cpu_state *cpu = state_of(bpf_get_smp_processor_id());
	struct task_view view = {};

	if (cpu)
		start_timing(cpu);
	if (can_measure_waits() && is_queued(task)) {
		read_task(&view, task, task->se.cfs_rq->rq);
		task_migrates(&view, new_cpu);
	}
	if (cpu)
		stop_timing(cpu);
	return 0;
}

static __always_inline void adopt_plan(struct cpu_state *cpu, __u32 cpu_number)
{
	cpu->timeline_begun &= cpu->plan.source_count > 0 && cpu->plan.measures_waits;
	for_each_source(i, &cpu->next_plan)
		adopt_source(cpu_number, i);
	cpu->clock_read_ns = 0;
	cpu->ration.has_tare = false;
	cpu->ration.reads_left = cpu->ration.skips_left = 0;
	bpf_probe_read_kernel(&cpu->plan, sizeof(cpu->plan), &cpu->next_plan); /* as memcpy() */
	for_each_source(i, &cpu->plan)
		read_system(cpu_number, i, true);
}

static __always_inline void note_if_idle(struct cpu_state *cpu, __u32 cpu_number)
{
	struct idle_queue *queue = bpf_map_lookup_elem(&idle_queues, &cpu_number);
	struct rq *rq = cpu->pid == 0 ? runqueue() : NULL;

	cpu->flushed_switches = cpu->switches;
	if (queue)
		*queue = (struct idle_queue){ rq, rq ? BPF_CORE_READ(rq, nr_switches) : 0 };
}

/*
 * Whether a CPU has run no task since its last flush. This runs on any CPU, and goes by the
 * scheduler's own count, since a switch may be hidden from the hook.
 */
SEC("raw_tp")
int has_stayed_idle(__u64 *arguments)
{
	__u32 cpu_number = arguments[0];
	struct idle_queue *queue = bpf_map_lookup_elem(&idle_queues, &cpu_number);
	struct rq *rq = queue ? queue->rq : NULL;

	return rq && bpf_core_field_exists(rq->nr_switches) &&
	       BPF_CORE_READ(rq, nr_switches) == queue->switches;
}

/* The daemon runs this on each CPU, to close the slice of a task that does not switch out. */
SEC("raw_tp")
int flush(struct flush_request *request)
{
	struct task_struct *task = current_task();
	__u32 cpu_number = bpf_get_smp_processor_id();
	struct cpu_state *cpu = state_of(cpu_number);
	struct bpf_perf_event_value clock;

	if (!cpu)
		return 1;
	if (cpu->in_move)
		return FLUSH_TRY_AGAIN;
	if (request->flags)
		cpu->flush_began_ns = bpf_ktime_get_ns();
	if (cpu->plan.source_count > 0) {
		catch_up(cpu, task, false);
		charge_running_process(cpu_number, close_running_slice(cpu_number, true));
	} else {
		cpu->process_cut_ns = bpf_ktime_get_ns();
	}
	if (request->flags & FLUSH_COLLECT) {
		for_each_source(i, &cpu->plan)
			read_system(cpu_number, i, false);
		cpu->bank ^= 1;
	}
	if (request->flags & FLUSH_ADOPT_PLAN)
		adopt_plan(cpu, cpu_number);
	if (request->flags) {
		read_timed(cpu_number, cpu->plan.sources, &clock);
		cpu->clock_enabled_ns = clock.enabled;
		cpu->flush_ended_ns = bpf_ktime_get_ns();
		cpu->flushed_owner = cpu->owner.cgroup;
	}
	if (request->flags & FLUSH_TIME_READS)
		for_each_source(i, &cpu->plan)
			time_source(cpu_number, i);
	cpu->spill_table = request->spill_table;
	cpu->by_process = request->by_process;
	set_ration(cpu, request->ration_ppm);
	open_slice(cpu, task, owner_of(cpu, task, false), false);
	if (request->flags)
		note_if_idle(cpu, cpu_number);
	return 0;
}

/* The daemon runs this once. Returns the FEATURE_ bits of this kernel. */
SEC("raw_tp")
int find_features(void *context)
{
	struct rq *rq = runqueue();

	if (!rq || (__u32)BPF_CORE_READ(rq, cpu) != bpf_get_smp_processor_id() ||
	    BPF_CORE_READ(rq, nr_switches) == 0)
		return 0;
	return FEATURE_RUNQUEUE | (can_measure_waits() ? FEATURE_WAITS : 0);
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct *parent, struct task_struct *child)
{
	remember_cgroup(child->pid, id_of(cgroup_of(child, true), true));
	if (keeps_processes())
		note_birth(child);
	return 0;
}

/* Fires before the name changes, as in an exec. It is loaded only if processes are kept. */
SEC("tp_btf/task_rename")
int BPF_PROG(on_task_rename, struct task_struct *task)
{
	struct cpu_state *cpu = state_of(bpf_get_smp_processor_id());

	if (cpu && task->pid == (int)(bpf_get_current_pid_tgid() >> 32))
		note_rename(cpu, task);
	return 0;
}

static __always_inline bool is_ours(struct cgroup *cgroup)
{
	return (__u32)cgroup->root->hierarchy_id == hierarchy;
}

static __always_inline void set_in_move(struct cpu_state *cpu, bool in_move)
{
	barrier();
	cpu->in_move = in_move;
	barrier();
}

/*
 * Fires after the move, on the CPU of whoever made it. On PREEMPT_RT interrupts are on, and it may
 * even be preempted. Meanwhile a flush is turned away, and a switch is as good as hidden.
 */
SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(on_move, struct cgroup *target, const char *path, struct task_struct *task,
	     bool all_threads)
{
	struct task_struct *current = current_task();
	__u32 cpu_number = bpf_get_smp_processor_id();
	struct cpu_state *cpu = state_of(cpu_number);
	struct notification message = { .kind = NOTIFY_MOVE, .id = task->tgid };

	if (!cpu || !is_ours(target))
		return 0;
	set_in_move(cpu, true);
	if (cpu->plan.source_count > 0) {
		struct owner owner = owner_of(cpu, current, false);
		bool missed = catch_up(cpu, current, false);

		if (missed || !same_owner(&owner, &cpu->owner))
			charge_running_process(cpu_number, close_running_slice(cpu_number, missed));
		open_slice(cpu, current, owner, false);
	}
	set_in_move(cpu, false);
	remember_cgroup(task->pid, id_of(target, true));
	if (task->pid != BPF_CORE_READ(current, pid) ||
	    (all_threads && task->signal->nr_threads > 1))
		send(&message, sizeof(message), true, &lost_others);
	return 0;
}

/* One is enough: the kernel holds a global lock around its cgroup tracepoints. */
static struct {
	struct notification header;
	char name[NOTIFY_NAME_SIZE];
} announcement;

/* By parent and name, because the tracepoint's path is cut at 1,024 bytes. */
static __always_inline int announce(struct cgroup *cgroup)
{
	__u64 size; /* unsigned, so that one comparison, which verifiers can follow, finds errors */

	if (!is_ours(cgroup))
		return 0;
	announcement.header =
		(struct notification){ NOTIFY_CGROUP, cgroup->kn->id, parent_id_of(cgroup, true) };
	size = bpf_probe_read_kernel_str(announcement.name, NOTIFY_NAME_SIZE,
					 BPF_CORE_READ(cgroup, kn, name));
	if (size <= NOTIFY_NAME_SIZE)
		send(&announcement, sizeof(struct notification) + size, false, &lost_cgroups);
	else
		__sync_fetch_and_add(&lost_cgroups, 1);
	return 0;
}

SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(on_mkdir, struct cgroup *cgroup)
{
	return announce(cgroup);
}

SEC("tp_btf/cgroup_rename")
int BPF_PROG(on_rename, struct cgroup *cgroup)
{
	return announce(cgroup);
}

SEC("tp_btf/cgroup_rmdir")
int BPF_PROG(on_rmdir, struct cgroup *cgroup)
{
	struct notification message = { .kind = NOTIFY_REMOVAL, .id = cgroup->kn->id };

	if (is_ours(cgroup))
		send(&message, sizeof(message), false, &lost_cgroups);
	return 0;
}
