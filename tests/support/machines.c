/* SPDX-License-Identifier: MIT */
#include "machines.h"

#include <err.h>
#include <ftw.h>
#include <stdarg.h>
#include <sys/stat.h>

static char base[256], folder[sizeof(base) + 8];

void folders_setup(void)
{
	snprintf(base, sizeof(base), "%s/cgperf-folders-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(base) || chmod(base, 0755) < 0)
		err(EXIT_FAILURE, "%s", base);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
			UNUSED struct FTW *place)
{
	return remove(path);
}

void folders_teardown(void)
{
	if (nftw(base, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
		err(EXIT_FAILURE, "%s", base);
}

const char *folder_new(void)
{
	snprintf(folder, sizeof(folder), "%s/XXXXXX", base);
	if (!mkdtemp(folder) || chmod(folder, 0755) < 0)
		err(EXIT_FAILURE, "%s", folder);
	return folder;
}

void folder_put(const char *text, const char *path_format, ...)
{
	auto_fclose FILE *file = NULL;
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s/", folder);
	va_list arguments;

	va_start(arguments, path_format);
	vsnprintf(path + length, sizeof(path) - length, path_format, arguments);
	va_end(arguments);
	for (char *slash = path + length; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
	file = fopen(path, "we");
	if (!file || fprintf(file, "%s\n", text) < 0)
		err(EXIT_FAILURE, "%s", path);
}

void pmu_put(const char *pmu, const char *file, const char *text)
{
	folder_put(text, "bus/event_source/devices/%s/%s", pmu, file);
}

static void add_pmu(const char *pmu, int type, const char *event_format)
{
	char number[16];

	snprintf(number, sizeof(number), "%d", type);
	pmu_put(pmu, "type", number);
	if (event_format)
		pmu_put(pmu, "format/event", event_format);
}

const char *machine_without_pmu(void)
{
	folder_new();
	add_pmu("software", 1, NULL);
	add_pmu("tracepoint", 2, NULL);
	add_pmu("uprobe", 8, NULL);
	add_pmu("msr", 9, "config:0-63");
	pmu_put("msr", "events/tsc", "event=0x00");
	folder_put("316", "kernel/tracing/events/sched/sched_switch/id");
	folder_put("sched:sched_switch", "kernel/tracing/available_events");
	return folder;
}

static void add_x86_core(const char *pmu, int type)
{
	add_pmu(pmu, type, "config:0-7,32-35");
	pmu_put(pmu, "format/umask", "config:8-15");
	pmu_put(pmu, "format/edge", "config:18");
	pmu_put(pmu, "format/cmask", "config:24-31");
	pmu_put(pmu, "format/ldlat", "config1:0-15");
	pmu_put(pmu, "format/filter", "config2:4-7");
	pmu_put(pmu, "format/wide", "config3:0-7");
	pmu_put(pmu, "events/cpu-cycles", "event=0x3c");
	pmu_put(pmu, "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
	pmu_put(pmu, "events/by-mask", "event=0x11,umask=?");
}

static void add_uncore(const char *pmu, int type)
{
	add_pmu(pmu, type, "config:0-7");
	pmu_put(pmu, "cpumask", "0,256");
	pmu_put(pmu, "format/umask", "config:8-15");
}

static void add_sockets(void)
{
	for (int box = 0; box < SERVER_IMC_BOXES; box++) {
		char pmu[32];

		snprintf(pmu, sizeof(pmu), "uncore_imc_%d", box);
		add_uncore(pmu, SERVER_IMC_TYPE + box);
		pmu_put(pmu, "events/cas_count_read", "event=0x04,umask=0x0f");
		pmu_put(pmu, "events/cas_count_read.scale", "6.103515625e-5");
		pmu_put(pmu, "events/cas_count_read.unit", "MiB");
	}
	add_uncore("uncore_imc_free_running_0", 40);
	add_uncore("power", 41);
	pmu_put("power", "events/energy-pkg", "event=0x02");
	pmu_put("power", "events/energy-pkg.scale", "2.3283064365386962890625e-10");
	pmu_put("power", "events/energy-pkg.unit", "Joules");
	pmu_put("power", "events/level", "event=0x07");
	pmu_put("power", "events/level.snapshot", "1");
}

const char *machine_server(void)
{
	machine_without_pmu();
	add_x86_core("cpu", 4);
	add_sockets();
	return folder;
}

const char *machine_hybrid(void)
{
	machine_without_pmu();
	add_x86_core("cpu_core", 4);
	pmu_put("cpu_core", "cpus", "0-127,256-383");
	pmu_put("cpu_core", "events/slots", "event=0x00,umask=0x4");
	pmu_put("cpu_core", "events/topdown-retiring", "event=0x00,umask=0x80");
	add_x86_core("cpu_atom", 10);
	pmu_put("cpu_atom", "cpus", "128-255,384-511");
	pmu_put("cpu_atom", "events/topdown-retiring", "event=0xc2");
	add_sockets();
	return folder;
}

const char *machine_big_little(void)
{
	machine_without_pmu();
	add_pmu("armv8_cortex_a53", 11, "config:0-15");
	pmu_put("armv8_cortex_a53", "cpus", "0-3");
	pmu_put("armv8_cortex_a53", "events/bus_access", "event=0x0019");
	add_pmu("armv8_cortex_a72", 12, "config:0-15");
	pmu_put("armv8_cortex_a72", "cpus", "4-5");
	pmu_put("armv8_cortex_a72", "events/bus_access", "event=0x0019");
	add_uncore("arm_dsu_0", 13);
	pmu_put("arm_dsu_0", "events/bus_access", "event=0x19");
	return folder;
}
