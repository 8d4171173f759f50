/* SPDX-License-Identifier: MIT */
/* The PMUs that sysfs describes under bus/event_source/devices. */
#pragma once

#include <linux/perf_event.h>

#include "host/cpu-list.h"

#define PMU_TEXT_SIZE 1024

enum pmu_kind {
	PMU_CORE,   /* a CPU's own counters; a hybrid CPU has one for each kind of core */
	PMU_UNCORE, /* shared by many CPUs, and read on those of its cpumask */
	PMU_OTHER,  /* on every CPU, with no counters to run out of: software, msr */
};

struct pmu {
	char *path;
	const char *name; /* the end of `path` */
	uint32_t type;
	enum pmu_kind kind;
	struct cpu_list cpus;
};

struct pmu_list {
	struct pmu *pmus; /* by name */
	size_t count, capacity, core_count;
};

#define pmu_list_for_each(pmu, list) \
	for (const struct pmu *pmu = (list)->pmus; pmu && pmu < (list)->pmus + (list)->count; pmu++)

/* The list is empty if the kernel has no perf events, or if sysfs is not mounted. */
int pmu_list_load(const char *sysfs, struct pmu_list **list, struct error *error);
void pmu_list_free(struct pmu_list *list);
DEFINE_CLEANUP(struct pmu_list *, pmu_list_free)

/* NULL if there is none. */
const struct pmu *pmu_list_find(const struct pmu_list *list, const char *name);
const struct pmu *pmu_list_find_type(const struct pmu_list *list, uint32_t type);

/* The name less the number of its box: "uncore_imc" for uncore_imc_3. */
void pmu_family(const struct pmu *pmu, char family[NAME_MAX + 1]);

/* Whether `pattern` is its name or family, or a glob for one; "uncore_" may be left out. */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

/* `detail` may be NULL. A negative result ends the listing, and is its result. */
typedef int (*name_visitor)(void *userdata, const char *name, const char *detail);

/* Lists the PMU's "events" or "format" folder in order, less the files that describe others. */
int pmu_each_name(const struct pmu *pmu, const char *folder, name_visitor visit, void *userdata);

/* Reads one file of such a folder. -ENOENT for a name that pmu_each_name() would not give. */
int pmu_read(const struct pmu *pmu, const char *folder, const char *name, char text[PMU_TEXT_SIZE]);

/*
 * Spreads `value` over the bits that a format such as "config:0-7,32-35" names, and returns how
 * many those are. -EOPNOTSUPP for a word past config2, and -EBADMSG if it is not a format.
 */
int pmu_format_apply(const char *format, uint64_t value, struct perf_event_attr *attr);
