/* SPDX-License-Identifier: MIT */
/* Finds out what the kernel allows by opening counters and closing them again. */
#pragma once

#include "events/pmu.h"
#include "events/spec.h"

/* The allowed CPUs that are online now. */
int cpus_online(const struct cpu_list *allowed, struct cpu_list *online, struct error *error);

/* The online CPUs that the `cpus` setting, which may be NULL, lets us touch. */
int probe_cpus(const char *setting, struct cpu_list *cpus, struct error *error);

/* Returns 0 if each part that is on some of `cpus` opens there, and otherwise why not. */
int probe_event(const struct event_spec *spec, const struct cpu_list *cpus);

/* The same for a PERF_COUNT_SW_* event on that CPU. */
int probe_software_event(unsigned config, unsigned cpu);

/*
 * One of `cpus` for each kind of core, or just one if there is no PMU. It prefers those that this
 * thread may run on, and that are not isolated.
 */
void probe_choose_cpus(const struct pmu_list *pmus, const struct cpu_list *cpus,
		       struct cpu_list *chosen);

/* Whether a CPU's own PMU counts it. Those of software, msr and uncore take none of its counters.
 */
bool event_is_on_cores(const struct event_spec *spec, const struct pmu_list *pmus);

/* A CPU's general counters. An event that finds a fixed one needs none of them. */
struct counter_census {
	unsigned total;
	unsigned free;	 /* beside what is pinned now */
	unsigned needed; /* for all the events to run at once */
};

/* `specs` may be NULL. */
struct counter_census probe_counters(const struct pmu_list *pmus, const struct event_specs *specs,
				     unsigned cpu);
