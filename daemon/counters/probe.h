/* SPDX-License-Identifier: MIT */
/* Finds out what the kernel allows by opening counters and closing them again. */
#pragma once

#include "events/spec.h"

/* The allowed CPUs that are online now. */
int cpus_online(const struct cpu_list *allowed, struct cpu_list *online, struct error *error);

/* The online CPUs that the `cpus` setting, which may be NULL, lets us touch. */
int probe_cpus(const char *setting, struct cpu_list *cpus, struct error *error);

/* Returns 0 if each part that is on some of `cpus` opens there, and otherwise why not. */
int probe_event(const struct event_spec *spec, const struct cpu_list *cpus);

/* The same for a PERF_COUNT_SW_* event on that CPU. */
int probe_software_event(unsigned config, unsigned cpu);

/* How many hardware events the CPU can count at once: in all, and beside what is pinned now. */
void probe_counters(unsigned cpu, unsigned *total, unsigned *available);
