/* SPDX-License-Identifier: MIT */
/* The model of a CPU, as perf writes it: GenuineIntel-6-8F-8, or on Arm 0x00000000410fd4f0. */
#pragma once

#include "common/util.h"

#define CPU_ID_SIZE 64

/* $PERF_CPUID goes first, as in perf. The id is empty on other architectures. */
void cpu_id_read(const char *sysfs, unsigned cpu, char id[CPU_ID_SIZE]);

static inline bool cpu_id_is_arm(const char *id)
{
	return skip_prefix(id, "0x");
}
