/* SPDX-License-Identifier: MIT */
/* The daemon's side of one armed CPU: its counters, its plan, and its last readings. */
#pragma once

#include "engine/bpf/plan.h"
#include "engine/bpf/program.h"
#include "engine/bpf/rest.h"

struct bpf_cpu {
	const struct program *program;
	unsigned number;
	struct cpu_state *state;

	int clock_fd;
	struct counter_set counters;
	struct plan plan;
	struct plan_map map, next_map;
	bool replanned; /* the next flush adopts `next_map` */

	bool flushed, dead; /* in the collection under way */
	struct rest rest;
	struct system_reading counted[SOURCES_MAX];
	uint64_t clock_enabled_ns, flush_ended_ns;

	/* How far CLOCK_MONOTONIC is ahead of the raw clock: around the last flush, and before the
	 * one that began the interval. */
	int64_t lead_before_ns, lead_after_ns, opening_lead_ns;
};

struct bpf_cpu *bpf_cpu_new(const struct program *program, unsigned number);

/* Stops the hooks on its CPU. */
void bpf_cpu_free(struct bpf_cpu *cpu);

/* A CPU that counts already goes on with its old plan until it is next flushed. */
int bpf_cpu_arm(struct bpf_cpu *cpu, const struct event_specs *specs, const struct opener *opener,
		struct flush_request request, struct error *error);

/*
 * Closes the open slice and turns to the other bank. A CPU that is offline is left `dead`. Several
 * threads may each flush one.
 */
int bpf_cpu_flush(struct bpf_cpu *cpu, struct flush_request request);

/* After a flush: enters the system's counts and those of the bank that was left. Returns its
 * spills. */
size_t bpf_cpu_drain(struct bpf_cpu *cpu, struct ledger *ledger);

/* After that, and after its spills, which are laid out by the old plan too. */
void bpf_cpu_settle(struct bpf_cpu *cpu);
