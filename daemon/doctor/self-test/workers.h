/* SPDX-License-Identifier: MIT */
/* Two processes on one CPU, each in its own cgroup, that do work of a known size. */
#pragma once

#include "doctor/self-test/scratch.h"
#include "doctor/trial.h"

#define WORKERS 2

struct job {
	void (*work)(uint64_t amount);
	uint64_t amounts[WORKERS]; /* in each turn */
	unsigned turns;
	bool at_once; /* otherwise each sleeps during the other's turn */
};

/* Kinds of work, besides spin_for(). */
void touch_pages(uint64_t pages);
void run_loop(uint64_t rounds);

/* In each round of that loop; 0 where it is not written in assembly. */
extern const unsigned loop_instructions, loop_branches;

/* What a worker saw of itself. The times are CLOCK_MONOTONIC. */
struct testimony {
	int failure;
	uint64_t ready_ns, began_ns, ended_ns;
	uint64_t cpu_ns, switches;
};

/* Start with all zero. */
struct run {
	struct interval *interval; /* has the whole job, and next to nothing else of the workers */
	uint64_t closed_ns;
	struct testimony workers[WORKERS];
};

int run_job(const struct trial *trial, const struct scratch *scratch, unsigned cpu,
	    const struct job *job, struct run *run, struct error *error);
