/* SPDX-License-Identifier: MIT */
/* The loaded BPF programs, and their tables. */
#pragma once

#include <bpf/libbpf.h>

#include "engine/bpf/shared.h"
#include "engine/engine.h"

struct program {
	struct hooks *skeleton;
	unsigned cpu_limit;
	struct cpu_state *cpus; /* mapped */
	char *banks;		/* mapped */
	size_t bank_bytes;
	struct process_account *processes; /* mapped */
	unsigned process_places;	   /* in the first tier; 0 if processes are not kept */
	const volatile __u64 *lost_cgroups, *lost_others; /* notifications that found no room */
	const volatile __u64 *lost_waiters;
	int counters_fd, notify_fd, spill_fds[2];
	bool reads_runqueue, reads_in_place, measures_waits; /* whether it can, on this kernel */
	size_t fixed_bytes;				     /* of kernel memory */
	size_t spill_entry_bytes; /* more for each entry in use; 0 if that is in `fixed_bytes` */
};

/* Loads and attaches. The hooks do nothing on a CPU until a flush gives it a plan. */
int program_load(struct program *program, const struct engine_context *context,
		 struct error *error);
void program_unload(struct program *program);

/* Attaches the hooks that only waits need, or detaches them. */
int program_hook_waits(const struct program *program, bool on, struct error *error);

/* Runs the flush on that CPU, and waits for it. -ENXIO if it is offline. Any thread may call it. */
int program_flush(const struct program *program, unsigned cpu, struct flush_request request);

/* Whether the last flush found the CPU idle, and it has run no task since. It is not disturbed. */
bool program_finds_idle(const struct program *program, unsigned cpu);

/* What the kernel takes to call a hook, and a hook to read the clock. */
struct call_cost {
	uint64_t call_ns, clock_ns;
};

/* Measures that, in a few milliseconds. */
struct call_cost program_time_calls(const struct program *program);

static inline void *program_bank(const struct program *program, unsigned cpu, unsigned bank)
{
	return program->banks + (2 * (size_t)cpu + bank) * program->bank_bytes;
}
