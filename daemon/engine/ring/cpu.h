/* SPDX-License-Identifier: MIT */
/* What the ring engine has open on one CPU, and the steps by which it ends an interval there. */
#pragma once

#include "engine/engine.h"
#include "engine/ring/buffer.h"
#include "engine/ring/names.h"
#include "engine/ring/slicer.h"

/* Long enough for an emulated CPU to get on with its work between two probes. */
#define PROBE_PERIOD_NS (200 * NS_PER_US)

/* What all CPUs have in common. */
struct ring_common {
	const struct engine_context *context;
	sd_event_io_handler_t on_filling; /* gets `userdata`, when a ring needs to be read */
	void *userdata;
	struct sample_totals totals;
	uint64_t probes;     /* samples that a probe took */
	uint64_t blind_cuts; /* cuts that ended with no owner found */
	uint64_t spare[RING_RECORD_WORDS_MAX];
};

struct ring_cpu;

int ring_cpu_new(struct ring_common *common, unsigned number, struct ring_cpu **cpu,
		 struct error *error);
void ring_cpu_free(struct ring_cpu *cpu);
DEFINE_CLEANUP(struct ring_cpu *, ring_cpu_free)

int ring_cpu_count(struct ring_cpu *cpu, const struct event_specs *specs, struct error *error);

/*
 * A sample can only be charged once its cgroup is known. So mark how far each CPU has written, then
 * take in the names of all CPUs, and only then charge the samples up to the marks.
 */
void ring_cpu_mark(struct ring_cpu *cpu);
void ring_cpu_take_names(struct ring_cpu *cpu, struct names *names);
void ring_cpu_take_samples(struct ring_cpu *cpu);

/* Reads the counters. The samples that follow go to ring_cpu_settle() until that returns true. */
void ring_cpu_cut(struct ring_cpu *cpu);

enum patience {
	PATIENCE_FRESH,
	PATIENCE_THIN, /* a probe should have fired by now */
	PATIENCE_OUT,
};

/* Brings the ledger up to the cut if it can, and else sends a probe. Mark and take names first. */
bool ring_cpu_settle(struct ring_cpu *cpu, enum patience patience);

/* Its counters have stopped for good. */
bool ring_cpu_is_dead(const struct ring_cpu *cpu);
