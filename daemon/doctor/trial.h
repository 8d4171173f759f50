/* SPDX-License-Identifier: MIT */
/* The daemon's own collector and engine, run for a moment in this process. */
#pragma once

#include "collect/collector.h"
#include "config/config.h"

/* Start with all zero. */
struct trial {
	sd_event *loop;
	struct collector *collector;
	const struct event_specs *specs; /* as the collector found them */
};

/* Takes `specs`, even on failure. `root` must outlive the trial. */
int trial_start(struct trial *trial, const struct config *config, const struct cgroup_root *root,
		struct event_specs *specs, struct error *error);
void trial_stop_at(struct trial *trial);

/* Serves the engine until `fd`, which may be -1, can be read. False if the time ran out. */
bool trial_wait(const struct trial *trial, int fd, uint64_t ns);

/* What the status would have as `section.name`; 0 if this engine has no such thing. */
uint64_t trial_statistic(const struct trial *trial, const char *section, const char *name);

/* What a slot counted of an event, on one CPU or on ANY_CPU. */
#define ANY_CPU UINT32_MAX
struct amount interval_amount(const struct interval *interval, uint32_t slot, uint32_t cpu,
			      size_t event);

/* Uses that much of this thread's CPU time. */
void spin_for(uint64_t ns);
