/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Keeps up with which task runs on a CPU, though a kernel may hide switches from the tracepoint. */
#pragma once

#include "accounts.h"
#include "sources.h"

/*
 * The cgroup that each task was in when it was forked, moved or switched in. A move is told only
 * afterwards, so after a hidden switch nothing else says where the task came from. A slot holds the
 * cgroup's id above the rest of the pid, in one word, since all CPUs write here.
 */
#define TASK_SLOTS (1 << 14)
#define PID_REST_BITS 8 /* pids have at most 22 bits */

__u64 task_cgroups[TASK_SLOTS];

static __always_inline void remember_cgroup(__u32 pid, __u64 cgroup)
{
	__u64 *slot = &task_cgroups[pid % TASK_SLOTS];
	__u64 value = cgroup << PID_REST_BITS | pid / TASK_SLOTS;

	/* Writing the same again would take the cache line from the other CPUs. */
	if (rarely(pid != 0 && *slot != value))
		*slot = value;
}

static __always_inline __u64 remembered_cgroup(__u32 pid)
{
	__u64 value = task_cgroups[pid % TASK_SLOTS];

	if (pid == 0 || (__u8)value != pid / TASK_SLOTS)
		return ID_UNKNOWN;
	return value >> PID_REST_BITS;
}

/* The slice that opens here is that task's, on behalf of `owner`. */
static __always_inline void open_slice(struct cpu_state *cpu, struct task_struct *task,
				       struct owner owner, bool direct)
{
	cpu->owner = owner;
	cpu->pid = GET(direct, task, pid);
	cpu->tgid = GET(direct, task, tgid);
	remember_cgroup(cpu->pid, owner.cgroup);
}

/* The wait that ended as the open slice began is its first owner's, whoever gets the rest. */
VERIFIED_ONCE int charge_waits(__u32 cpu_number)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (!cpu || !cpu->plan.measures_waits)
		return 0;
	for (__u32 i = 0; i < WORDS_MAX; i++)
		((volatile __u64 *)cpu->slice)[i] = 0; /* or the compiler would call memset() */
	for_each_source(i, &cpu->plan)
		read_waits_only(cpu_number, i);
	charge_slice(cpu, cpu_number);
	return 0;
}

/*
 * Whether the running task was not seen coming in. The open slice then goes to that task, as the
 * one known to have run in it, in the cgroup that it was in before any move that is under way.
 */
static __always_inline bool catch_up(struct cpu_state *cpu, struct task_struct *running,
				     bool direct)
{
	__u32 pid = GET(direct, running, pid);

	if (!rarely(pid != cpu->pid))
		return false;
	cpu->unseen_switches++;
	cpu->process_cut_ns = MAX(cpu->process_cut_ns, cpu->rested_ns);
	charge_waits(bpf_get_smp_processor_id());
	cpu->owner = owner_of(cpu, running, direct);
	/* The move of a whole process is remembered for its leader alone. */
	if (remembered_cgroup(GET(direct, running, tgid)) != cpu->owner.cgroup)
		cpu->owner.cgroup = remembered_cgroup(pid) ?: cpu->owner.cgroup;
	return true;
}
