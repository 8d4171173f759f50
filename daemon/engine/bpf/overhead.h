/* SPDX-License-Identifier: MIT */
/* What the hooks cost, and how much of that hardware reads are allowed. */
#pragma once

#include "engine/bpf/cpu.h"

struct overhead {
	uint64_t setting_ppm; /* as in the engine's context */
	struct call_cost call;
	uint32_t read_ns[EVENTS_MAX]; /* by event; 0 if it is not known, or the event is not read */
	bool reads_are_slow;
	uint64_t flush_ns;

	/* The share is that since the older of the two. */
	struct overhead_mark {
		uint64_t time_ns, hooks_ns;
	} marks[2];
};

/* `overhead` is zeros. No CPU is armed yet. */
void overhead_init(struct overhead *overhead, const struct program *program, uint64_t setting_ppm);

/* The events have changed. */
void overhead_forget_reads(struct overhead *overhead);

/* After a flush with FLUSH_TIME_READS has been settled. */
void overhead_note_reads(struct overhead *overhead, const struct bpf_cpu *cpu);

/* The part of a CPU that hardware reads may take now; 0 if there is no limit. */
uint32_t overhead_limit_ppm(const struct overhead *overhead);

/* `cpus` is how many are armed. */
void overhead_report(struct overhead *overhead, const struct program *program, unsigned cpus,
		     struct status *status);
