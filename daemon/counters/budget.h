/* SPDX-License-Identifier: MIT */
/* Divides the limit on open descriptors between counters and clients. */
#pragma once

#include "common/util.h"

struct descriptor_budget {
	uint64_t counters;
	unsigned clients;
};

/* The soft limit of this process. */
uint64_t descriptor_limit(void);

/*
 * The counters come first. With `per_cgroup` they could use any number, and leave clients a
 * quarter; `cpus` and `events` do not matter then. A few clients are allowed whatever the limit.
 */
struct descriptor_budget descriptor_budget(uint64_t limit, size_t cpus, size_t events,
					   bool per_cgroup);
