/* SPDX-License-Identifier: MIT */
/* What a config says about counting, for the daemon and the doctor's trials alike. */
#pragma once

#include "collect/collector.h"
#include "config/config.h"

/* The openers are left to the caller. */
static inline struct collector_settings collector_settings_of(const struct config *config,
							      const struct cgroup_root *root,
							      const struct cpu_list *cpus)
{
	return (struct collector_settings){
		.engine = config->engine,
		.root = root,
		.cpus = *cpus,
		.max_cgroups = config->max_cgroups,
		.ring_bytes = config->ring_bytes,
		.long_wait_ns = config->long_wait_ns,
		.max_overhead_ppm = config->max_overhead_ppm,
		.process_history = config->process_history,
	};
}
