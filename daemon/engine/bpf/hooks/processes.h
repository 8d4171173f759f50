/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Adds up the CPU time of each process, by the clock alone. */
#pragma once

#include "accounts.h"
#include "scheduler.h"
#include "sources.h"

#define PROCESS_PROBES 8
#define TASK_DEAD 0x80

/* What an account that can still grow is taken to be worth, beyond its time. */
#define PROMISE_NS 10000000

static __always_inline bool keeps_processes(void)
{
	return process_places > 0;
}

/* Orphans are adopted, and the kernel forgets who made them. */
static __always_inline __u64 *birth_of(__u32 pid)
{
	__u32 index = pid % BIRTHS_MAX;

	return bpf_map_lookup_elem(&births, &index);
}

static __always_inline void note_birth(struct task_struct *child)
{
	__u64 *birth = child->pid == child->tgid ? birth_of(child->pid) : NULL;

	if (birth)
		*birth = child->start_time << 32 | (__u32)child->real_parent->tgid;
}

/* Of the running process. */
static __always_inline __u32 parent_of(const struct process_account *process)
{
	const __u64 *slot = birth_of(process->pid);
	__u64 birth = slot ? *slot : 0;
	struct task_struct *task;

	if (birth && birth >> 32 == (__u32)process->start_ns)
		return (__u32)birth;
	task = current_task();
	return BPF_CORE_READ(task, group_leader, real_parent, tgid);
}

static __always_inline __u64 comm_word(struct task_struct *task, __u32 index, bool direct)
{
	const __u64 *words = (const void *)task->comm;
	__u64 word;

	if (direct)
		return words[index];
	bpf_probe_read_kernel(&word, sizeof(word), &words[index]);
	return word;
}

/* It may be interrupted, so it only leaves a note, which does no harm if it is read late. */
static __always_inline void note_rename(struct cpu_state *cpu, struct task_struct *leader)
{
	struct rename_note note = { bpf_ktime_get_ns(),
				    { comm_word(leader, 0, true), comm_word(leader, 1, true) },
				    leader->tgid };

	cpu->renames[cpu->renames_noted % RENAMES_MAX] = note;
	barrier();
	cpu->renames_noted++;
}

static __always_inline struct process_account *process_at(const struct cpu_state *cpu,
							  __u32 cpu_number, __u32 tier, __u32 probe)
{
	const struct process_account *key = &cpu->process;
	__u32 home = (key->cgroup + key->comm[0]) * 0x9e3779b97f4a7c15ULL >> 40;
	__u32 index =
		tier_start(process_places, 2 * cpu_number + (cpu->bank & 1), tier) +
		((home + key->pid * 0x9e3779b1U + probe) & (tier_places(process_places, tier) - 1));

	return bpf_map_lookup_elem(&processes, &index);
}

/* It has no branch to verify. */
static __always_inline bool same_process(const struct process_account *a,
					 const struct process_account *b)
{
	__u64 difference = (a->cgroup ^ b->cgroup) | (a->start_ns ^ b->start_ns) |
			   (a->pid ^ b->pid) | (a->comm[0] ^ b->comm[0]) |
			   (a->comm[1] ^ b->comm[1]);

	barrier_var(difference);
	return difference == 0;
}

/* Adds the CPU's `process` to that account if it is its own, and gives 0; or else 1 + its worth. */
VERIFIED_ONCE __u64 try_account(__u32 cpu_number, __u32 tier, __u32 probe)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct process_account *account = cpu ? process_at(cpu, cpu_number, tier, probe) : NULL;

	if (!account)
		return 0;
	if (!same_process(account, &cpu->process))
		return 1 + account->ns + (account->pid && !account->ended ? PROMISE_NS : 0);
	account->ns += cpu->process.ns;
	account->exits += cpu->process.exits;
	account->ended = cpu->process.ended;
	return 0;
}

/*
 * Adds the CPU's `process` to a tier, where it may take the place of the account that is worth
 * least. Returns whether it did; `process` is then that account.
 */
VERIFIED_ONCE int enter_process(__u32 cpu_number, __u32 tier)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct process_account *account, evicted;
	__u64 least = ~0ULL;

	if (!cpu)
		return false;
	/* The probe is kept below the worth. */
	for (__u32 probe = 0; probe < PROCESS_PROBES && least / PROCESS_PROBES > 1; probe++) {
		__u64 worth = try_account(cpu_number, tier, probe);

		if (worth == 0)
			return false;
		least = MIN(least, worth * PROCESS_PROBES + probe);
	}
	account = process_at(cpu, cpu_number, tier, least % PROCESS_PROBES);
	if (!account)
		return false;
	if (tier == TIER_PROCESS) {
		cpu->process.ppid = parent_of(&cpu->process);
		cpu->process.parent = parent_of_owner(cpu);
	}
	cpu->has_processes[cpu->bank & 1] |= 1 << tier;
	evicted = *account;
	*account = cpu->process;
	cpu->process = evicted;
	return evicted.cgroup != ID_UNKNOWN;
}

/* What makes way in one tier goes to the next. */
VERIFIED_ONCE int enter_process_anywhere(__u32 cpu_number)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (!cpu || !enter_process(cpu_number, TIER_PROCESS))
		return 0;
	cpu->gathered_processes++;
	cpu->process.start_ns = cpu->process.pid = cpu->process.ppid = 0;
	if (!enter_process(cpu_number, TIER_CGROUP))
		return 0;
	cpu->process.cgroup = cpu->process.parent;
	cpu->process.parent = ID_UNKNOWN;
	if (cpu->process.cgroup == ID_UNKNOWN || enter_process(cpu_number, TIER_PARENT))
		cpu->lost_process_ns += cpu->process.ns;
	return 0;
}

/* Parts from the CPU's `process` the time that it ran under the name in that note. */
VERIFIED_ONCE int enter_former_name(__u32 cpu_number, __u32 number)
{
	struct cpu_state *cpu = state_of(cpu_number);
	const struct rename_note *note;
	struct process_account *rest;

	if (!cpu)
		return 0;
	note = &cpu->renames[number % RENAMES_MAX];
	if (note->pid != cpu->process.pid || note->time_ns <= cpu->process_cut_ns - cpu->process.ns)
		return 0;
	rest = &cpu->renamed;
	*rest = cpu->process;
	rest->ns = since(cpu->process_cut_ns, note->time_ns);
	cpu->process.ns -= rest->ns;
	cpu->process.comm[0] = note->comm[0];
	cpu->process.comm[1] = note->comm[1];
	cpu->process.exits = 0;
	cpu->process.ended = true;
	enter_process_anywhere(cpu_number);
	cpu->process = *rest;
	return 0;
}

VERIFIED_ONCE int enter_each_name(__u32 cpu_number)
{
	struct cpu_state *cpu = state_of(cpu_number);

	if (!cpu)
		return 0;
	if (cpu->renames_read != cpu->renames_noted)
		for (__u32 i = 0; i < RENAMES_MAX; i++)
			enter_former_name(cpu_number, cpu->renames_noted + i);
	cpu->renames_read = cpu->renames_noted;
	return enter_process_anywhere(cpu_number);
}

/* Whether it is the last of its process, and will never run again. */
static __always_inline bool ends_process(struct task_struct *task)
{
	return state_of_task(task) == TASK_DEAD && task->signal->live.counter == 0;
}

/*
 * The time of a switch between processes; `cut_ns` is that if it has been read, or else 0. Reading
 * the clock would cost more than all the rest, and the scheduler has just set its run queue's.
 */
static __always_inline __u64 time_of_switch(struct cpu_state *cpu, struct task_struct *task,
					    __u64 cut_ns)
{
	__u64 queue_ns;

	if (!can_measure_waits())
		return cut_ns ?: bpf_ktime_get_ns();
	queue_ns = task->se.cfs_rq->rq->clock;
	if (cut_ns || queue_ns - cpu->queue_clock_ns >= CLOCK_TRUST_NS) {
		cpu->queue_clock_ns = queue_ns;
		cpu->queue_clock_offset = (cut_ns ?: bpf_ktime_get_ns()) - queue_ns;
	}
	return queue_ns + cpu->queue_clock_offset;
}

/* The time since the last cut is the running task's, in the cgroup of the CPU's owner. */
static __always_inline void charge_process(struct cpu_state *cpu, __u32 cpu_number,
					   struct task_struct *task, __u64 now_ns, bool at_switch)
{
	struct process_account *process = &cpu->process, *account;
	struct task_struct *leader;

	process->ns = since(now_ns, cpu->process_cut_ns);
	cpu->process_cut_ns += process->ns;
	if (cpu->owner.cgroup == ID_IDLE)
		return;
	leader = GET(at_switch, task, group_leader);
	process->cgroup = cpu->owner.cgroup;
	process->pid = GET(at_switch, task, tgid);
	process->start_ns = GET(at_switch, leader, start_time);
	process->comm[0] = comm_word(leader, 0, at_switch);
	process->comm[1] = comm_word(leader, 1, at_switch);
	process->exits = process->ended = at_switch && ends_process(task);

	account = at_switch ? process_at(cpu, cpu_number, TIER_PROCESS, 0) : NULL;
	if (account && same_process(account, process) && !process->ended &&
	    cpu->renames_read == cpu->renames_noted)
		account->ns += process->ns;
	else
		enter_each_name(cpu_number);
}
