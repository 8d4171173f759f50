/* SPDX-License-Identifier: MIT */
#include "events/tables/cpu-id.h"

#include "host/text-file.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static void ask_cpu(char id[CPU_ID_SIZE])
{
	unsigned vendor[3], signature, family, model, ignored;

	if (!__get_cpuid(0, &ignored, &vendor[0], &vendor[2], &vendor[1]) ||
	    !__get_cpuid(1, &signature, &ignored, &ignored, &ignored))
		return;
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(id, CPU_ID_SIZE, "%.12s-%u-%X-%X", (const char *)vendor, family, model,
		 signature & 0xf);
}
#else
static void ask_cpu(UNUSED char id[CPU_ID_SIZE])
{
}
#endif

void cpu_id_read(const char *sysfs, unsigned cpu, char id[CPU_ID_SIZE])
{
	snprintf(id, CPU_ID_SIZE, "%s", getenv("PERF_CPUID") ?: "");
	if (!id[0] && text_file_read(id, CPU_ID_SIZE,
				     "%s/devices/system/cpu/cpu%u/regs/identification/midr_el1",
				     sysfs, cpu) < 0)
		ask_cpu(id);
}
