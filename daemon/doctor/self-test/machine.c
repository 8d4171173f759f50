/* SPDX-License-Identifier: MIT */
#include "doctor/self-test/machine.h"

#include <sys/utsname.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "host/text-file.h"

/* The lines of /proc/cpuinfo that name a model, on x86, Arm, POWER, s390 and RISC-V. */
static const struct {
	const char *key, *label;
} model_lines[] = {
	{ "vendor_id", "" },
	{ "model name", "" },
	{ "cpu family", "family " },
	{ "model", "model " },
	{ "stepping", "stepping " },
	{ "microcode", "microcode " },
	{ "CPU implementer", "implementer " },
	{ "CPU variant", "variant " },
	{ "CPU part", "part " },
	{ "CPU revision", "revision " },
	{ "cpu", "" },
	{ "uarch", "" },
};

/* Appends to a list with commas, unless it is there. `list` is only a buffer that escapes. */
static void list_once(struct error *list, const char *label, const char *value)
{
	char item[128];
	struct error before = *list;

	snprintf(item, sizeof(item), "%s%s", label, value);
	if (!strstr(before.text, item))
		error_format(list, "%s%s%s", before.text, before.text[0] ? ", " : "", item);
}

/* A second kind of core adds the lines in which it differs. */
void read_cpu_model(FILE *cpuinfo, struct error *model)
{
	auto_free char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, cpuinfo) > 0) {
		char *value = strstr(line, ": ");

		if (!value)
			continue;
		*strchrnul(value, '\n') = '\0';
		line[strcspn(line, "\t:")] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(model_lines); i++)
			if (streq(line, model_lines[i].key))
				list_once(model, model_lines[i].label, value + 2);
	}
}

/* Only x86 can say that there is none. Elsewhere the firmware's word for the board is the clue. */
static void read_hypervisor(struct error *name)
{
#if defined(__x86_64__)
	unsigned top, signature[4] = { 0 };

	__cpuid(1, top, signature[0], signature[1], signature[2]);
	if (signature[1] & 1U << 31) {
		__cpuid(0x40000000, top, signature[0], signature[1], signature[2]);
		error_format(name, "%s", signature[0] ? (const char *)signature : "unknown");
	} else {
		error_format(name, "none");
	}
#else
	char text[256];

	if (text_file_read(text, sizeof(text), "/sys/hypervisor/type") == 0)
		error_format(name, "%s", text);
	else if (text_file_read(text, sizeof(text), "/sys/class/dmi/id/sys_vendor") == 0 ||
		 text_file_read(text, sizeof(text), "/sys/firmware/devicetree/base/compatible") ==
			 0)
		error_format(name, "unknown; the board is %s", text);
	else
		error_format(name, "unknown");
#endif
}

/* By family, since a server has hundreds of boxes. */
static json_t *list_pmus(const struct pmu_list *pmus)
{
	json_auto_t *names = json_array();
	char family[NAME_MAX + 1], previous[NAME_MAX + 1] = "";

	pmu_list_for_each(pmu, pmus) {
		if (pmu->kind == PMU_CORE)
			snprintf(family, sizeof(family), "%s", pmu->name);
		else
			pmu_family(pmu, family);
		if (!streq(family, previous) &&
		    json_array_append_new(names, json_string(family)) < 0)
			return NULL;
		memcpy(previous, family, sizeof(previous));
	}
	return TAKE(names);
}

json_t *describe_machine(const struct pmu_list *pmus)
{
	auto_fclose FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
	struct error kernel, model = { "" }, hypervisor;
	struct utsname system = { 0 };

	uname(&system);
	error_format(&kernel, "%s %s", system.release, system.machine);
	if (cpuinfo)
		read_cpu_model(cpuinfo, &model);
	read_hypervisor(&hypervisor);
	return json_pack("{ss ss sI so ss}", "kernel", kernel.text, "cpu",
			 model.text[0] ? model.text : "unknown", "cpus",
			 (json_int_t)sysconf(_SC_NPROCESSORS_ONLN), "pmus", list_pmus(pmus),
			 "hypervisor", hypervisor.text);
}
