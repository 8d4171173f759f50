/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* From a task to its cgroup and its process. */
#pragma once

#include "tables.h"

#include <bpf/bpf_core_read.h>

#include "kernel.h"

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
	if (rarely(cpu->by_process)) {
		leader = GET(direct, task, group_leader);
		owner.process = GET(direct, leader, start_time) << 32 | tgid;
	}
	return owner;
}

static __always_inline bool same_owner(const struct owner *a, const struct owner *b)
{
	return a->cgroup == b->cgroup && a->process == b->process;
}

static __always_inline struct task_struct *current_task(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the typed helper needs Linux 5.11 */
	return (struct task_struct *)bpf_get_current_task();
}

static __always_inline void notify_process(struct task_struct *task, __u64 process)
{
	struct task_struct *leader = BPF_CORE_READ(task, group_leader);
	struct {
		struct notification header;
		char name[16];
	} message = { .header = { NOTIFY_PROCESS, process,
				  BPF_CORE_READ(leader, real_parent, tgid) } };

	BPF_CORE_READ_STR_INTO(&message.name, leader, comm);
	send(&message, sizeof(message), false, &lost_others);
}
