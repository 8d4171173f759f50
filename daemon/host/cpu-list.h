/* SPDX-License-Identifier: MIT */
/* Sets of CPUs, and their text form "0-3,8". */
#pragma once

#include "common/error.h"

#define CPUS_MAX 8192

struct cpu_list {
	uint64_t bits[CPUS_MAX / 64];
};

static inline bool cpu_list_has(const struct cpu_list *list, unsigned cpu)
{
	return cpu < CPUS_MAX && (list->bits[cpu / 64] >> (cpu % 64) & 1);
}

static inline void cpu_list_put(struct cpu_list *list, unsigned cpu, bool member)
{
	list->bits[cpu / 64] &= ~(UINT64_C(1) << (cpu % 64));
	list->bits[cpu / 64] |= (uint64_t)member << (cpu % 64);
}

/* The first member from `cpu` on, or CPUS_MAX. */
unsigned cpu_list_next(const struct cpu_list *list, unsigned cpu);

#define cpu_list_for_each(cpu, list)                                  \
	for (unsigned cpu = cpu_list_next((list), 0); cpu < CPUS_MAX; \
	     cpu = cpu_list_next((list), cpu + 1))

unsigned cpu_list_count(const struct cpu_list *list);

/* One above the highest member; 0 for an empty list. */
unsigned cpu_list_limit(const struct cpu_list *list);

void cpu_list_intersect(struct cpu_list *list, const struct cpu_list *other);

void cpu_list_unite(struct cpu_list *list, const struct cpu_list *other);
void cpu_list_subtract(struct cpu_list *list, const struct cpu_list *other);

/* Makes every CPU a member. */
void cpu_list_fill(struct cpu_list *list);

/* Ranges are split by commas or spaces. Empty text is an empty list. Fails with -EINVAL. */
int cpu_list_parse(const char *text, struct cpu_list *list, struct error *error);

/* Reads the file whose path `format` gives, such as /sys/devices/system/cpu/online. */
int cpu_list_read(struct cpu_list *list, struct error *error, const char *format, ...) PRINTF(3, 4);

/* Writes "0-3,8", and returns `text`. What does not fit ends in "...". */
#define CPU_LIST_TEXT_SIZE 256
const char *cpu_list_format(const struct cpu_list *list, char text[CPU_LIST_TEXT_SIZE]);
