/* SPDX-License-Identifier: MIT */
#include "events/generic.h"

#include "common/number.h"
#include "events/tables/cpu-id.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct {
	const char *name, *alias;
	uint32_t type, config;
} generic_events[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS) },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES) },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK) },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS) },
	{ "dummy", NULL, SOFTWARE(DUMMY) },
};

/* A cache event is CACHE[-OPERATION][-RESULT]. Rows are in the kernel's order, usual name first. */
#define SPELLINGS 5
typedef const char *const spellings[SPELLINGS];

static spellings caches[] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "branches", "bpu", "btb", "bpc" },
	{ "node" },
};
static spellings operations[] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static spellings results[] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

static bool cache_does(int cache, int operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Takes one whole word off `*text`, with any dash that joins it to more. Returns its row, or -1. */
static int take_word(const char **text, spellings *rows, int count)
{
	for (int row = 0; row < count; row++) {
		for (size_t i = 0; i < SPELLINGS && rows[row][i]; i++) {
			size_t length = strlen(rows[row][i]);
			const char *end;

			if (strncasecmp(*text, rows[row][i], length) != 0)
				continue;
			end = *text + length;
			if (end[0] && (end[0] != '-' || !end[1]))
				continue;
			*text = end[0] ? end + 1 : end;
			return row;
		}
	}
	return -1;
}

static bool encode_cache(const char *name, struct perf_event_attr *attr)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches));
	int operation = take_word(&name, operations, ARRAY_SIZE(operations));
	int result = take_word(&name, results, ARRAY_SIZE(results));

	if (operation < 0)
		operation = take_word(&name, operations, ARRAY_SIZE(operations));
	operation = MAX(operation, 0);
	if (cache < 0 || *name || !cache_does(cache, operation))
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = (unsigned)(cache | operation << 8 | MAX(result, 0) << 16);
	return true;
}

static bool encode_raw(const char *name, struct perf_event_attr *attr)
{
	const char *digits = skip_prefix(name, "r0x") ?: skip_prefix(name, "r");
	uint64_t config;

	if (number_parse(digits, 16, &config) < 0)
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

bool generic_event_encode(const char *name, struct perf_event_attr *attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		const char *alias = generic_events[i].alias;

		if (streq(name, generic_events[i].name) || (alias && streq(name, alias))) {
			attr->type = generic_events[i].type;
			attr->config = generic_events[i].config;
			return true;
		}
	}
	return encode_cache(name, attr) || encode_raw(name, attr);
}

/* As each architecture's driver maps the generic events. */
static const char *generic_cache(const char *cpu_id)
{
	if (skip_prefix(cpu_id, "GenuineIntel-"))
		return "last-level";
	if (skip_prefix(cpu_id, "AuthenticAMD-") || skip_prefix(cpu_id, "HygonGenuine-"))
		return "level 2";
	return cpu_id_is_arm(cpu_id) ? "level 1 data" : NULL;
}

void generic_event_annotate(struct event_draft *draft)
{
	struct event_spec *spec = draft->spec;
	char id[CPU_ID_SIZE];
	uint32_t config;

	if (spec->part_count == 0 || spec->parts[0].attr.type != PERF_TYPE_HARDWARE)
		return;
	config = (uint32_t)spec->parts[0].attr.config;
	if (config != PERF_COUNT_HW_CACHE_MISSES && config != PERF_COUNT_HW_CACHE_REFERENCES)
		return;
	cpu_id_read(draft->lookup->sources.sysfs, cpu_list_next(&spec->parts[0].cpus, 0), id);
	if (generic_cache(id))
		snprintf(spec->event.note, sizeof(spec->event.note),
			 "on this CPU it%s of the %s cache",
			 config == PERF_COUNT_HW_CACHE_MISSES ? " and cache_mpki are" : " is",
			 generic_cache(id));
}

static int each_of_cache(int cache, name_visitor visit, void *userdata)
{
	char accesses[64], misses[64];
	int r = 0;

	for (int i = 0; r >= 0 && i < (int)ARRAY_SIZE(operations); i++) {
		if (!cache_does(cache, i))
			continue;
		snprintf(accesses, sizeof(accesses), "%s-%s", caches[cache][0], operations[i][1]);
		snprintf(misses, sizeof(misses), "%s-%s-misses", caches[cache][0],
			 operations[i][0]);
		r = visit(userdata, accesses, NULL);
		if (r >= 0)
			r = visit(userdata, misses, NULL);
	}
	return r;
}

int generic_event_each(uint32_t type, name_visitor visit, void *userdata)
{
	int r = 0;

	for (size_t i = 0; r >= 0 && i < ARRAY_SIZE(generic_events); i++)
		if (generic_events[i].type == type)
			r = visit(userdata, generic_events[i].name, generic_events[i].alias);
	for (int i = 0; r >= 0 && type == PERF_TYPE_HW_CACHE && i < (int)ARRAY_SIZE(caches); i++)
		r = each_of_cache(i, visit, userdata);
	return r;
}
