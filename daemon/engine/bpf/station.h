/* SPDX-License-Identifier: MIT */
/* The daemon's side of one armed CPU: its counters, its plan, and its last readings. */
#pragma once

#include "engine/bpf/plan.h"
#include "engine/bpf/program.h"

struct station {
	const struct program *program;
	unsigned cpu;
	struct cpu_state *state;

	int clock_fd;
	struct counter_set counters;
	struct plan plan;
	struct scheme scheme, next_scheme;
	bool replanned; /* the next flush adopts `next_scheme` */

	bool flushed, dead; /* in the collection under way */
	struct system_reading counted[SOURCES_MAX];
	uint64_t clock_enabled_ns, flush_ended_ns;

	/* How far CLOCK_MONOTONIC is ahead of the raw clock: around the last flush, and before the
	 * one that began the interval. */
	int64_t lead_before_ns, lead_after_ns, opening_lead_ns;
};

struct station *station_new(const struct program *program, unsigned cpu);

/* Stops the hooks on its CPU. */
void station_free(struct station *station);

/* A CPU that counts already goes on with its old plan until it is next flushed. */
int station_arm(struct station *station, const struct event_specs *specs,
		const struct opener *opener, struct flush_request request, struct error *error);

/* Closes the open slice and turns to the request's bank. A CPU that is offline is left `dead`. */
int station_flush(struct station *station, struct flush_request request);

/* After a flush: enters the system's counts and those of the bank that was left. */
void station_drain(struct station *station, unsigned bank, struct ledger *ledger);

/* After that, and after its spills, which are laid out by the old plan too. */
void station_settle(struct station *station);
