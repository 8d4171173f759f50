/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Cuts each CPU's time into slices, at the moments when its owner changes, and adds what the
 * counters advanced by to that owner's account.
 *
 * A CPU's state needs no lock. The hooks run with interrupts off, and the flush runs on that CPU
 * either from an interrupt or with preemption off.
 */
#include "shared.h"

#include <bpf/bpf_helpers.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>

#include "kernel.h"
#include "read-value.h"

#define NO_PID (~0U)
#define PROBES_MAX 8
#define ACCOUNT_MAX_SIZE (sizeof(struct account) + 256 * sizeof(__u64))

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile __u32 hierarchy; /* 0 is cgroup v2 */
const volatile __u32 bank_bytes;
const volatile __u32 directory_mask;

__u64 lost_cgroup_news, lost_other_news;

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
	__uint(max_entries, NEWS_RING_BYTES);
} news SEC(".maps");

/* A tp_btf program may follow pointers itself. Others must ask a helper, which is slower. */
#define GET(direct, pointer, field) ((direct) ? (pointer)->field : BPF_CORE_READ(pointer, field))

static __always_inline struct cgroup_subsys_state *perf_state(struct task_struct *task, bool direct)
{
	int controller = (int)bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
	struct css_set *set = GET(direct, task, cgroups);

	return GET(direct, set, subsys[controller]);
}

static __always_inline struct cgroup *cgroup_of(struct task_struct *task, bool direct)
{
	struct cgroup_subsys_state *state;
	struct css_set *set;

	if (hierarchy == 0) {
		set = GET(direct, task, cgroups);
		return GET(direct, set, dfl_cgrp);
	}
	state = perf_state(task, direct);
	return GET(direct, state, cgroup);
}

static __always_inline __u64 id_of(struct cgroup *cgroup, bool direct)
{
	struct kernfs_node *node = GET(direct, cgroup, kn);

	return GET(direct, node, id);
}

static __always_inline __u64 parent_id_of(struct cgroup *cgroup, bool direct)
{
	struct cgroup_subsys_state *parent = GET(direct, cgroup, self.parent);

	return parent ? id_of(GET(direct, parent, cgroup), direct) : ID_UNKNOWN;
}

static __always_inline struct owner owner_of(const struct cpu_state *cpu, struct task_struct *task,
					     bool direct)
{
	struct owner owner = { .cgroup = ID_IDLE };
	__u32 tgid = GET(direct, task, tgid);
	struct task_struct *leader;

	if (tgid == 0)
		return owner;
	owner.cgroup = id_of(cgroup_of(task, direct), direct);
	if (cpu->by_process) {
		leader = GET(direct, task, group_leader);
		owner.process = GET(direct, leader, start_time) << 32 | tgid;
	}
	return owner;
}

static __always_inline bool same_owner(const struct owner *a, const struct owner *b)
{
	return a->cgroup == b->cgroup && a->process == b->process;
}

/* The daemon reads the news at each tick, and is woken before that only if it matters. */
static __always_inline void send(void *message, __u64 size, bool urgent, __u64 *lost)
{
	bool wake = urgent || bpf_ringbuf_query(&news, BPF_RB_AVAIL_DATA) > NEWS_RING_BYTES / 8;

	if (bpf_ringbuf_output(&news, message, size, wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(lost, 1);
}

static __always_inline void introduce(struct task_struct *task, __u64 process)
{
	struct task_struct *leader = BPF_CORE_READ(task, group_leader);
	struct {
		struct news news;
		char name[16];
	} message = { .news = { NEWS_PROCESS, process, BPF_CORE_READ(leader, real_parent, tgid) } };

	BPF_CORE_READ_STR_INTO(&message.name, leader, comm);
	send(&message, sizeof(message), false, &lost_other_news);
}

/* Moves `*last` up to `now`, and returns by how much. A value that falls has counted nothing. */
static __always_inline __u64 advance(__u64 *last, __u64 now)
{
	__u64 step = now > *last ? now - *last : 0;

	*last += step;
	return step;
}

static __always_inline __u32 counter_index(__u32 cpu_number, const struct source *source)
{
	return cpu_number * HANDLES_PER_CPU + source->handle;
}

static __always_inline bool read_timed(__u32 cpu_number, const struct source *source,
				       struct bpf_perf_event_value *value)
{
	return read_value(&counters, counter_index(cpu_number, source),
			  cpu_number * HANDLES_PER_CPU + CLOCK_HANDLE, value);
}

/* If the kernel marks migrated tasks in another way, their counter is read like any other. */
static __always_inline bool can_tally_migrations(void)
{
	return bpf_core_field_exists(((struct task_struct *)0)->sched_migrated);
}

static __always_inline bool is_tallied(const struct source *source)
{
	return source->kind == SOURCE_SWITCHES ||
	       (source->kind == SOURCE_MIGRATIONS && can_tally_migrations());
}

/* The circumstances of a cut. */
struct cut {
	bool at_switch, at_cgroup_switch; /* the kernel counts each just after the hook */
	bool check_tallies;		  /* they may have missed something */
};

static const struct cut checking = { .check_tallies = true };

/* Unlike the newer helper, this one does not work out the times. A failed read gives 0. */
static __always_inline __u64 read_count(__u32 cpu_number, struct source *source, struct cut cut)
{
	__s64 count = (__s64)bpf_perf_event_read(&counters, counter_index(cpu_number, source));

	source->failed = count < 0;
	if (count < 0)
		return 0;
	if (source->kind == SOURCE_SWITCHES)
		return count + cut.at_switch;
	return source->kind == SOURCE_CGROUP_SWITCHES ? count + cut.at_cgroup_switch : count;
}

static __always_inline void read_source(struct cpu_state *cpu, __u32 cpu_number,
					struct source *source, struct cut cut)
{
	__u64 tally = source->kind == SOURCE_SWITCHES ? cpu->switches : cpu->migrations;
	__u64 count = tally + source->tally_offset;
	struct bpf_perf_event_value value;
	__u8 word = source->word;

	if (source->kind == SOURCE_TIMED) {
		/* On failure this gives zeros, which advance nothing. */
		read_timed(cpu_number, source, &value);
		cpu->slice[word] = advance(&source->last.counter, value.counter);
		cpu->slice[(__u8)(word + 1)] = advance(&source->last.enabled, value.enabled);
		cpu->slice[(__u8)(word + 2)] = advance(&source->last.running, value.running);
		return;
	}
	if (!is_tallied(source) || cut.check_tallies) {
		count = read_count(cpu_number, source, cut);
		source->tally_offset = count - tally;
	}
	cpu->slice[word] = advance(&source->last.counter, count);
}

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

/*
 * The account of the CPU's owner, or an empty one for it, or NULL. A directory entry left over from
 * an earlier interval shows itself by pointing past the used accounts, or at one that lives
 * elsewhere in the directory.
 */
static __always_inline struct account *find_account(struct cpu_state *cpu, void *bank,
						    __u16 *directory)
{
	__u32 *used = &cpu->used[cpu->bank & 1], home = home_of(&cpu->owner);

	for (__u32 probe = 0; probe < PROBES_MAX; probe++) {
		__u16 *entry = &directory[(home + probe) & directory_mask];
		struct account *account =
			*entry && *entry <= *used ? account_at(bank, cpu, *entry) : NULL;

		if (account && same_owner(&account->owner, &cpu->owner))
			return account;
		if (account &&
		    ((home + probe - home_of(&account->owner)) & directory_mask) < PROBES_MAX)
			continue;
		account = account_at(bank, cpu, *used + 1);
		if (account)
			*entry = ++*used;
		return account;
	}
	return NULL;
}

/* Returns whether it made a new entry. What finds no room goes to the bank's first account. */
static __always_inline bool spill(struct cpu_state *cpu, __u32 cpu_number, struct account *first,
				  __u64 parent)
{
	struct spill_key key = { .owner = cpu->owner, .cpu = cpu_number };
	const struct spill_value empty = { .parent = parent };
	__u32 before = cpu->spilled[cpu->bank & 1];
	void *table = &spill0;

	if (cpu->bank)
		table = &spill1;
	for (__u32 word = 0; word < WORDS_MAX && word < cpu->plan.word_count; word += SPILL_WORDS) {
		struct spill_value *value;
		__u64 *words;

		key.first_word = word;
		value = bpf_map_lookup_elem(table, &key);
		if (!value && bpf_map_update_elem(table, &key, &empty, BPF_NOEXIST) == 0) {
			cpu->spilled[cpu->bank & 1]++;
			value = bpf_map_lookup_elem(table, &key);
		}
		words = value ? value->words : first->words + word;
		for (__u32 i = 0; i < SPILL_WORDS && word + i < cpu->plan.word_count; i++)
			words[i] += cpu->slice[word + i];
	}
	return cpu->spilled[cpu->bank & 1] != before;
}

/* Charges the slice that was just read. `task` is the one that ran last in it. */
static __always_inline void post_slice(struct cpu_state *cpu, __u32 cpu_number,
				       struct task_struct *task, bool direct)
{
	__u32 bank_number = 2 * cpu_number + (cpu->bank & 1);
	void *bank = bpf_map_lookup_elem(&banks, &bank_number);
	__u16 *directory = bpf_map_lookup_elem(&directories, &cpu_number);
	struct account *account = bank && directory ? find_account(cpu, bank, directory) : NULL;
	bool first_time = !account || account->owner.cgroup == ID_UNKNOWN;
	__u64 parent = ID_UNKNOWN;

	if (first_time && id_of(cgroup_of(task, direct), direct) == cpu->owner.cgroup)
		parent = parent_id_of(cgroup_of(task, direct), direct);
	if (account && first_time) {
		account->owner = cpu->owner;
		account->parent = parent;
	}
	if (account)
		for (__u32 i = 0; i < WORDS_MAX && i < cpu->plan.word_count; i++)
			account->words[i] += cpu->slice[i];
	else if (bank)
		first_time = spill(cpu, cpu_number, bank, parent);

	/* Again as it exits, because an exec may have renamed it. */
	if (cpu->owner.process && (first_time || GET(direct, task, flags) & PF_EXITING))
		introduce(task, cpu->owner.process);
}

static __always_inline void close_slice(struct cpu_state *cpu, __u32 cpu_number,
					struct task_struct *task, struct cut cut, bool direct)
{
	for (__u32 i = 0; i < SOURCES_MAX && i < cpu->plan.source_count; i++)
		read_source(cpu, cpu_number, &cpu->plan.sources[i], cut);
	post_slice(cpu, cpu_number, task, direct);
}

static __always_inline bool is_cgroup_switch(struct task_struct *prev, struct task_struct *next)
{
	return bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id) &&
	       perf_state(prev, true) != perf_state(next, true);
}

/*
 * A kernel can keep some switches from the tracepoint. The open slice is then partly that of a task
 * which was not seen coming in. It goes to that task, as the one known to have run in it, and the
 * tallies are checked. Returns whether that was so.
 */
static __always_inline bool catch_up(struct cpu_state *cpu, struct task_struct *running,
				     bool direct)
{
	__u32 pid = GET(direct, running, pid);

	if (pid == cpu->pid)
		return false;
	cpu->owner = owner_of(cpu, running, direct);
	cpu->pid = pid;
	cpu->unseen_switches++;
	return true;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	__u32 cpu_number = bpf_get_smp_processor_id();
	struct cpu_state *cpu = bpf_map_lookup_elem(&cpus, &cpu_number);
	struct cut cut = { .at_switch = true };
	struct owner owner;

	if (!cpu || cpu->plan.source_count == 0)
		return 0;
	/* As the kernel has it: a switch is the outgoing task's, a migration the incoming one's. */
	cpu->switches++;
	cut.check_tallies = catch_up(cpu, prev, true);
	owner = owner_of(cpu, next, true);
	if (cut.check_tallies || !same_owner(&owner, &cpu->owner)) {
		cut.at_cgroup_switch = is_cgroup_switch(prev, next);
		close_slice(cpu, cpu_number, prev, cut, true);
	}
	cpu->displaced_pid = cpu->pid;
	cpu->displaced = cpu->owner;
	cpu->pid = next->pid;
	cpu->tgid = next->tgid;
	cpu->owner = owner;
	/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): the macro covers every size */
	if (can_tally_migrations())
		cpu->migrations += BPF_CORE_READ_BITFIELD(next, sched_migrated);
	/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
	return 0;
}

static __always_inline void read_system(struct cpu_state *cpu, __u32 cpu_number,
					struct system_reading *counted)
{
	for (__u32 i = 0; i < SOURCES_MAX && i < cpu->plan.source_count; i++) {
		const struct source *source = &cpu->plan.sources[i];

		counted[i].value = source->last;
		counted[i].cut_at = source->last.counter;
		counted[i].failed = source->failed;
		if (is_tallied(source))
			counted[i].failed = !read_timed(cpu_number, source, &counted[i].value);
	}
}

/* Counters that stay go on from their last reading, so that nothing falls between the plans. */
static __always_inline void adopt_plan(struct cpu_state *cpu, __u32 cpu_number)
{
	struct plan *next = &cpu->next_plan;

	for (__u32 i = 0; i < SOURCES_MAX && i < next->source_count; i++) {
		__u64 kept_from = next->sources[i].kept_from;

		barrier_var(kept_from);
		if (kept_from >= SOURCES_MAX) {
			read_source(cpu, cpu_number, &next->sources[i], checking);
			continue;
		}
		next->sources[i].last = cpu->plan.sources[kept_from].last;
		next->sources[i].tally_offset = cpu->plan.sources[kept_from].tally_offset;
	}
	bpf_probe_read_kernel(&cpu->plan, sizeof(cpu->plan), next); /* as memcpy() */
	read_system(cpu, cpu_number, cpu->baseline);
}

/* The daemon runs this on each CPU, to close the slice of a task that does not switch out. */
SEC("raw_tp")
int flush(struct flush_request *request)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the typed helper needs Linux 5.11 */
	struct task_struct *task = (struct task_struct *)bpf_get_current_task();
	__u32 cpu_number = bpf_get_smp_processor_id();
	struct cpu_state *cpu = bpf_map_lookup_elem(&cpus, &cpu_number);
	struct bpf_perf_event_value clock;

	if (!cpu)
		return 1;
	if (request->flags)
		cpu->flush_began_ns = bpf_ktime_get_ns();
	if (cpu->plan.source_count > 0) {
		catch_up(cpu, task, false);
		close_slice(cpu, cpu_number, task, checking, false);
	}
	if (request->flags & FLUSH_READ_SYSTEM)
		read_system(cpu, cpu_number, cpu->counted);
	if (request->flags & FLUSH_ADOPT_PLAN)
		adopt_plan(cpu, cpu_number);
	if (request->flags) {
		read_timed(cpu_number, cpu->plan.sources, &clock);
		cpu->clock_enabled_ns = clock.enabled;
		cpu->flush_ended_ns = bpf_ktime_get_ns();
		cpu->flushed_owner = cpu->owner.cgroup;
	}
	cpu->bank = request->bank;
	cpu->by_process = request->by_process;
	cpu->owner = owner_of(cpu, task, false);
	cpu->pid = BPF_CORE_READ(task, pid);
	cpu->tgid = BPF_CORE_READ(task, tgid);
	cpu->displaced_pid = NO_PID;
	return 0;
}

static __always_inline bool is_ours(struct cgroup *cgroup)
{
	return (__u32)cgroup->root->hierarchy_id == hierarchy;
}

/* Fires after the move, on the CPU of whoever made it. */
SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(on_move, struct cgroup *target, const char *path, struct task_struct *task,
	     bool all_threads)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): as in flush() */
	struct task_struct *current = (struct task_struct *)bpf_get_current_task();
	__u32 cpu_number = bpf_get_smp_processor_id();
	struct cpu_state *cpu = bpf_map_lookup_elem(&cpus, &cpu_number);
	struct news message = { .kind = NEWS_MOVE, .id = task->tgid };
	struct owner owner;
	bool missed;

	if (!cpu || !is_ours(target))
		return 0;
	owner = owner_of(cpu, current, false);
	missed = cpu->plan.source_count > 0 && catch_up(cpu, current, false);
	/* If it has just moved itself, only its last switch says where it was. */
	if (missed && cpu->pid == cpu->displaced_pid)
		cpu->owner = cpu->displaced;
	if (missed || (cpu->plan.source_count > 0 && !same_owner(&owner, &cpu->owner))) {
		close_slice(cpu, cpu_number, current, checking, false);
		cpu->owner = owner;
	}
	if (task->pid != BPF_CORE_READ(current, pid) ||
	    (all_threads && task->signal->nr_threads > 1))
		send(&message, sizeof(message), true, &lost_other_news);
	return 0;
}

/* One is enough: the kernel holds a global lock around its cgroup tracepoints. */
static struct {
	struct news news;
	char name[NEWS_NAME_SIZE];
} announcement;

/* By parent and name, because the tracepoint's path is cut at 1,024 bytes. */
static __always_inline int announce(struct cgroup *cgroup)
{
	__u64 size; /* unsigned, so that one comparison, which verifiers can follow, finds errors */

	if (!is_ours(cgroup))
		return 0;
	announcement.news =
		(struct news){ NEWS_CGROUP, cgroup->kn->id, parent_id_of(cgroup, true) };
	size = bpf_probe_read_kernel_str(announcement.name, NEWS_NAME_SIZE,
					 BPF_CORE_READ(cgroup, kn, name));
	if (size <= NEWS_NAME_SIZE)
		send(&announcement, sizeof(struct news) + size, false, &lost_cgroup_news);
	else
		__sync_fetch_and_add(&lost_cgroup_news, 1);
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
	struct news message = { .kind = NEWS_REMOVAL, .id = cgroup->kn->id };

	if (is_ours(cgroup))
		send(&message, sizeof(message), false, &lost_cgroup_news);
	return 0;
}
