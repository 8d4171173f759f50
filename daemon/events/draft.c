/* SPDX-License-Identifier: MIT */
#include "events/draft.h"

#include <stdarg.h>

#include "events/terms.h"

#define ARM_COMMON_EVENTS 0x40
#define ARM_SW_INCR 0x00
#define ARM_CHAIN 0x1e

static bool overlap(const struct cpu_list *a, const struct cpu_list *b)
{
	struct cpu_list common = *a;

	cpu_list_intersect(&common, b);
	return cpu_list_count(&common) > 0;
}

/* Parts are summed, which makes sense for boxes and for kinds of core, and for nothing else. */
static bool adds_up(const struct event_spec *spec, const struct event_part *part, bool uncore)
{
	if (spec->part_count > 0 && spec->event.system_only != uncore)
		return false;
	for (size_t i = 0; !uncore && i < spec->part_count; i++)
		if (overlap(&spec->parts[i].cpus, &part->cpus))
			return false;
	return true;
}

int event_draft_add(struct event_draft *draft, const struct pmu *pmu,
		    const struct perf_event_attr *attr)
{
	struct event_spec *spec = draft->spec;
	struct event_part part = { .attr = *attr }, *parts;
	bool uncore = pmu && pmu->kind == PMU_UNCORE;

	part.attr.size = sizeof(part.attr);
	if (pmu)
		part.cpus = pmu->cpus;
	else
		cpu_list_fill(&part.cpus);
	if (!adds_up(spec, &part, uncore))
		return error_set(draft->error, -EINVAL,
				 "it is on unlike PMUs; choose one, as in PMU/EVENT/");
	parts = reallocarray(spec->parts, spec->part_count + 1, sizeof(*parts));
	if (!parts)
		return error_no_memory(draft->error);
	spec->parts = parts;
	spec->parts[spec->part_count++] = part;
	spec->event.system_only = uncore;
	return EVENT_FOUND;
}

void event_aim_at_core(struct perf_event_attr *attr, const struct pmu *core)
{
	/* Arm's driver goes by the CPU alone, and older ones refuse a type in the upper bits. */
	if (attr->type == PERF_TYPE_RAW)
		attr->type = core->type;
	else if (skip_prefix(core->name, "cpu_"))
		attr->config |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
}

/*
 * Intel's PMUs list only the CPUs that are online, so the kind of an offline one is not known. For
 * a generic event that names no PMU, the kernel finds it when the CPU is there.
 */
static int add_unlisted_cores(struct event_draft *draft, const struct perf_event_attr *attr)
{
	struct pmu unlisted = { .kind = PMU_CORE };
	const char *sysfs = draft->lookup->sources.sysfs;

	if ((attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE) ||
	    !pmu_list_find(draft->pmus, "cpu_core") ||
	    cpu_list_read(&unlisted.cpus, NULL, "%s/devices/system/cpu/possible", sysfs) < 0)
		return EVENT_FOUND;
	for (size_t i = 0; i < draft->spec->part_count; i++)
		cpu_list_for_each(cpu, &draft->spec->parts[i].cpus)
			cpu_list_put(&unlisted.cpus, cpu, false);
	return cpu_list_count(&unlisted.cpus) ? event_draft_add(draft, &unlisted, attr)
					      : EVENT_FOUND;
}

int event_draft_add_cores(struct event_draft *draft, const struct perf_event_attr *attr)
{
	/* With no PMU in sight it is still the kernel that decides: sysfs may be hidden. */
	if (draft->pmus->core_count < 2)
		return event_draft_add(draft, NULL, attr);
	pmu_list_for_each(pmu, draft->pmus) {
		struct perf_event_attr aimed = *attr;
		int r;

		if (pmu->kind != PMU_CORE)
			continue;
		event_aim_at_core(&aimed, pmu);
		r = event_draft_add(draft, pmu, &aimed);
		if (r < 0)
			return r;
	}
	return add_unlisted_cores(draft, attr);
}

struct code_search {
	const struct pmu *pmu;
	uint64_t code;
	bool lists_any;
};

/* Ends the listing with -EEXIST at the event that is sought. */
static int match_code(void *userdata, const char *name, UNUSED const char *detail)
{
	struct code_search *search = userdata;
	char text[PMU_TEXT_SIZE];
	const char *code = pmu_read(search->pmu, "events", name, text) < 0
				   ? NULL
				   : skip_prefix(text, "event=");
	uint64_t value;

	search->lists_any = true;
	return code && term_scan_value(&code, &value) == 0 && value == search->code ? -EEXIST : 0;
}

/* Of the common events, sysfs lists those that the core has, but for two that it never lists. */
bool arm_core_lacks(const struct pmu *pmu, uint64_t code)
{
	struct code_search search = { pmu, code, false };

	return skip_prefix(pmu->name, "armv") && code < ARM_COMMON_EVENTS && code != ARM_SW_INCR &&
	       code != ARM_CHAIN && pmu_each_name(pmu, "events", match_code, &search) == 0 &&
	       search.lists_any;
}

int event_draft_unsupported(struct event_draft *draft, const char *format, ...)
{
	struct event_spec *spec = draft->spec;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(spec->event.unsupported, sizeof(spec->event.unsupported), format, arguments);
	va_end(arguments);
	free(TAKE(spec->parts));
	spec->part_count = 0;
	return EVENT_FOUND;
}
