/* SPDX-License-Identifier: MIT */
#include "counters/budget.h"

#include <sys/resource.h>

#include "model/amount.h"

#define CLIENTS_MAX 4096
#define CLIENTS_MIN 8
#define RESERVED 64	   /* for the loops, the listeners, the BPF objects and scans */
#define RESERVED_PER_CPU 4 /* for an engine's own events */

uint64_t descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur;
}

struct descriptor_budget descriptor_budget(uint64_t limit, size_t cpus, size_t events,
					   bool per_cgroup)
{
	/* During a reload, the old counters and the new ones are open. */
	uint64_t counters = UINT64_C(2) * cpus * (events + RESERVED_PER_CPU);
	uint64_t clients = count_since(limit, counters + RESERVED);

	if (per_cgroup) {
		counters = count_since(limit, MIN(limit / 4, CLIENTS_MAX) + RESERVED);
		clients = count_since(limit / 4, RESERVED);
	}
	return (struct descriptor_budget){ counters, MAX(CLIENTS_MIN, MIN(clients, CLIENTS_MAX)) };
}
