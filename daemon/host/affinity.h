/* SPDX-License-Identifier: MIT */
/* Where this thread runs, and where it is not wanted. */
#pragma once

#include "host/cpu-list.h"

int affinity_get(struct cpu_list *cpus);
int affinity_set(const struct cpu_list *cpus);
int affinity_pin(unsigned cpu);

/* The CPUs set apart by isolcpus=, nohz_full= or a cpuset partition. `sysfs` is normally "/sys". */
void cpus_isolated(const char *sysfs, struct cpu_list *cpus);
