/* SPDX-License-Identifier: MIT */
/* The input is a mapfile, a line "%%", and a JSON file, for an x86 and an Arm CPU alike. */
#include <assert.h>

#include "../support/fuzz.h"
#include "../support/machines.h"
#include "events/spec.h"

#define NAMES_MAX 8

struct trial {
	struct event_lookup *lookup;
	unsigned names;
};

static int resolve(void *userdata, const char *name, UNUSED const char *model)
{
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	struct trial *trial = userdata;
	struct error error = { "" };

	assert(name[0] && strlen(name) < EVENT_NAME_SIZE);
	if (event_specs_parse_on(name, trial->lookup, &specs, &error) < 0)
		assert(error.text[0]);
	for (size_t i = 0; specs && i < specs->count; i++) {
		const struct event_spec *spec = &specs->specs[i];

		assert(spec->event.scale > 0);
		assert((spec->part_count == 0) == (spec->event.unsupported[0] || spec->is_wait));
	}
	return ++trial->names < NAMES_MAX ? 0 : -ECANCELED;
}

static void try_on(const struct event_sources *sources, const char *cpu_id)
{
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;
	const struct table *table;
	struct error error = { "" };
	int r;

	setenv("PERF_CPUID", cpu_id, 1);
	event_lookup_new(sources, &lookup, NULL);
	assert(lookup);
	r = tables_for_cpu(lookup->tables, 0, &table, &error);
	assert(r == 0 || (r == -EBADMSG && error.text[0]));
	tables_each_name(lookup->tables, resolve, &(struct trial){ lookup, 0 }, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct event_sources sources;
	auto_free char *text = strndup((const char *)data, size);
	char *json = strstr(text, "%%");

	if (!sources.sysfs) {
		setenv("LIBPFM_FORCE_PMU", "perf", 1);
		folders_setup();
		atexit(folders_teardown);
		sources.sysfs = sources.tables = machine_hybrid();
	}
	if (!json)
		return 0;
	*json = '\0';
	folder_put(text, "x86/mapfile.csv");
	folder_put(json + 2, "x86/m/events.json");
	folder_put(text, "arm64/mapfile.csv");
	folder_put(json + 2, "arm64/standard.json");
	folder_put(json + 2, "arm64/m/events.json");
	try_on(&sources, "GenuineIntel-6-8F-8");
	try_on(&sources, "0x00000000410fd4f0");
	return 0;
}
