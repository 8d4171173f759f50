/* SPDX-License-Identifier: MIT */
/* Keeps the engine armed on every CPU that is online and allowed. */
#pragma once

#include "counters/probe.h"
#include "engine/engine.h"

struct armed_cpus {
	struct engine *engine;
	const struct cpu_list *allowed;
	struct cpu_list armed;
	uint64_t *covered_ns; /* by CPU: until when it was surely counted, or offline */
	bool any_failing;     /* online, and could not be armed */
	uint64_t reopened;
	uint64_t gap_ns; /* the most time that CPUs can have run without counters */
};

/* Arms the first time, when any failure is the engine's. */
int armed_cpus_start(struct armed_cpus *cpus, struct engine *engine, const struct cpu_list *allowed,
		     const struct event_specs *specs, struct error *error);
void armed_cpus_release(struct armed_cpus *cpus);

/* Disarms those that collect() found dead. They were alive at `since_ns`. */
void armed_cpus_drop_dead(struct armed_cpus *cpus, const struct cpu_list *dead, uint64_t since_ns);

/* Arms those that have come online. Returns whether any allowed CPU is still unarmed. */
bool armed_cpus_update(struct armed_cpus *cpus, const struct event_specs *specs);

/* Changes the events of those that are armed. */
void armed_cpus_rearm(struct armed_cpus *cpus, const struct event_specs *specs);
