/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Adds a CPU's slice to the account of its owner. */
#pragma once

#include "owners.h"

#define PROBES_MAX 8
#define ACCOUNT_MAX_SIZE (sizeof(struct account) + 256 * sizeof(__u64))

static __always_inline struct account *account_at(void *bank, const struct cpu_state *cpu,
						  __u32 number)
{
	__u64 offset = number * (sizeof(struct account) + cpu->plan.word_count * sizeof(__u64));

	barrier_var(offset);
	if (offset > bank_bytes - ACCOUNT_MAX_SIZE)
		return NULL;
	/* Or the compiler adds before it compares, which older verifiers refuse. */
	barrier_var(offset);
	return bank + offset;
}

static __always_inline __u32 home_of(const struct owner *owner)
{
	return (owner->cgroup + owner->process * 0xff51afd7ed558ccdULL) * 0x9e3779b97f4a7c15ULL >>
	       40;
}

static __always_inline void *bank_of(const struct cpu_state *cpu, __u32 cpu_number)
{
	__u32 bank_number = 2 * cpu_number + (cpu->bank & 1);

	return bpf_map_lookup_elem(&banks, &bank_number);
}

/* The account that a directory entry points at, if that is in use. */
static __always_inline struct account *used_account(void *bank, const struct cpu_state *cpu,
						    __u32 number)
{
	return number && number <= cpu->used[cpu->bank & 1] ? account_at(bank, cpu, number) : NULL;
}

/*
 * The number of the account of the CPU's owner, or of an empty one for it, or 0. A directory entry
 * left over from an earlier interval shows itself by pointing past the used accounts, or at one
 * that lives elsewhere in the directory.
 */
VERIFIED_ONCE int find_account(__u32 cpu_number)
{
	struct cpu_state *cpu = state_of(cpu_number);
	void *bank = cpu ? bank_of(cpu, cpu_number) : NULL;
	__u16 *directory = bpf_map_lookup_elem(&directories, &cpu_number);
	__u32 *used, home;

	if (!bank || !directory)
		return 0;
	used = &cpu->used[cpu->bank & 1];
	home = home_of(&cpu->owner);
	for (__u32 probe = 0; probe < PROBES_MAX; probe++) {
		__u16 *entry = &directory[(home + probe) & directory_mask];
		struct account *account = used_account(bank, cpu, *entry);

		if (account && same_owner(&account->owner, &cpu->owner))
			return *entry;
		if (account &&
		    ((home + probe - home_of(&account->owner)) & directory_mask) < PROBES_MAX)
			continue;
		if (!account_at(bank, cpu, *used + 1))
			break;
		*entry = ++*used;
		return *entry;
	}
	return 0;
}

/* What finds no room goes to the bank's first account. Returns whether it made a new entry. */
VERIFIED_ONCE int spill_piece(__u32 cpu_number, __u64 word, __u64 parent)
{
	struct cpu_state *cpu = state_of(cpu_number);
	struct account *first = cpu ? bank_of(cpu, cpu_number) : NULL;
	struct spill_key key = { .cpu = cpu_number, .first_word = word };
	static const struct spill_value empty;
	struct spill_value *value;
	void *table = &spill0;
	bool made = false;
	__u64 *words;

	if (!first || word >= WORDS_MAX)
		return false;
	if (cpu->spill_table)
		table = &spill1;
	key.owner = cpu->owner;
	value = bpf_map_lookup_elem(table, &key);
	if (!value && bpf_map_update_elem(table, &key, &empty, BPF_NOEXIST) == 0) {
		made = true;
		cpu->spilled[cpu->bank & 1]++;
		value = bpf_map_lookup_elem(table, &key);
		if (value)
			value->parent = parent;
	}
	words = value ? value->words : first->words + word;
	for (__u32 i = 0; i < SPILL_WORDS && word + i < cpu->slice_words; i++)
		words[i] += cpu->slice[word + i];
	return made;
}

/* Returns whether the owner is new to the spill table. */
static __always_inline bool spill(const struct cpu_state *cpu, __u32 cpu_number, __u64 parent)
{
	int made = 0;

	for (__u32 word = 0; word < WORDS_MAX && word < cpu->slice_words; word += SPILL_WORDS)
		made |= spill_piece(cpu_number, word, parent);
	return made;
}

/* The parent of the owner's cgroup, unless the running task has left that. */
static __always_inline __u64 parent_of_owner(const struct cpu_state *cpu)
{
	struct cgroup *cgroup = cgroup_of(current_task(), false);

	return id_of(cgroup, false) == cpu->owner.cgroup ? parent_id_of(cgroup, false) : ID_UNKNOWN;
}

/*
 * The number of the owner's account, which is opened if need be; or 0 if the bank is full, and the
 * slice has been spilled. The current task is the one that ran last in the slice.
 */
VERIFIED_ONCE int open_account(__u32 cpu_number)
{
	struct cpu_state *cpu = state_of(cpu_number);
	void *bank = cpu ? bank_of(cpu, cpu_number) : NULL;
	struct task_struct *task;
	struct account *account;
	bool first_time;
	__u32 number;

	if (!bank)
		return 0;
	number = find_account(cpu_number);
	account = used_account(bank, cpu, number);
	first_time = account ? account->owner.cgroup == ID_UNKNOWN
			     : spill(cpu, cpu_number, parent_of_owner(cpu));
	if (account && first_time) {
		account->owner = cpu->owner;
		account->parent = parent_of_owner(cpu);
	}
	/* Again as it exits, because an exec may have renamed it. */
	task = cpu->owner.process ? current_task() : NULL;
	if (task && (__u32)BPF_CORE_READ(task, tgid) == (__u32)cpu->owner.process &&
	    (first_time || BPF_CORE_READ(task, flags) & PF_EXITING))
		notify_process(task, cpu->owner.process);
	return (int)number;
}

/* Adds the slice that was just read to its owner's account. */
static __always_inline void charge_slice(struct cpu_state *cpu, __u32 cpu_number)
{
	__u16 *directory = bpf_map_lookup_elem(&directories, &cpu_number);
	void *bank = bank_of(cpu, cpu_number);
	struct account *account;

	if (!bank || !directory)
		return;
	/* Mostly the owner is a cgroup that has an account, at its first place in the directory. */
	account = used_account(bank, cpu, directory[home_of(&cpu->owner) & directory_mask]);
	if (rarely(!account || !same_owner(&account->owner, &cpu->owner) || cpu->owner.process))
		account = used_account(bank, cpu, open_account(cpu_number));
	if (!account)
		return;
	for (__u32 i = 0; i < WORDS_MAX && i < cpu->slice_words; i++)
		account->words[i] += cpu->slice[i];
}
