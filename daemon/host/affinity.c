/* SPDX-License-Identifier: MIT */
#include "host/affinity.h"

#include <sched.h>

int affinity_get(struct cpu_list *cpus)
{
	return sched_getaffinity(0, sizeof(cpus->bits), (cpu_set_t *)cpus->bits) < 0 ? -errno : 0;
}

int affinity_set(const struct cpu_list *cpus)
{
	return sched_setaffinity(0, sizeof(cpus->bits), (const cpu_set_t *)cpus->bits) < 0 ? -errno
											   : 0;
}

int affinity_pin(unsigned cpu)
{
	struct cpu_list one = { 0 };

	cpu_list_put(&one, cpu, true);
	return affinity_set(&one);
}

void cpus_isolated(const char *sysfs, struct cpu_list *cpus)
{
	static const char *const files[] = { "devices/system/cpu/isolated",
					     "devices/system/cpu/nohz_full",
					     "fs/cgroup/cpuset.cpus.isolated" };

	*cpus = (struct cpu_list){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct cpu_list listed;

		/* Any may be missing, and nohz_full can read "(null)". */
		if (cpu_list_read(&listed, NULL, "%s/%s", sysfs, files[i]) == 0)
			cpu_list_unite(cpus, &listed);
	}
}
