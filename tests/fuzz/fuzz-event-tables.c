/* SPDX-License-Identifier: MIT */
/* The input is a mapfile, a line "%%", and a JSON file, for an x86 and an Arm CPU alike. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "../fixtures/machines.h"
#include "events/sysfs.h"

static int check_indexed(UNUSED void *userdata, const char *name, UNUSED const char *model)
{
	assert(name[0] && strlen(name) < EVENT_NAME_SIZE);
	return 0;
}

/* The search for a name that nothing has is slow, and is left to fuzz-events. */
static int resolve(void *lookup, const char *name)
{
	struct event_spec spec = { .event.scale = 1 };
	struct error error = { "" };
	struct event_draft draft = event_draft_for(lookup, &spec, &error);
	int r = sysfs_event_resolve_name(&draft, name, &(struct terms){ 0 });

	assert(r >= 0 || error.text[0]);
	assert(spec.event.scale > 0);
	assert(r != EVENT_FOUND || (spec.part_count == 0) == (spec.event.unsupported[0] != '\0'));
	free(spec.parts);
	return 0;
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
	if (table)
		table_each(table, resolve, lookup);
	tables_each_name(lookup->tables, check_indexed, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct event_sources sources;
	auto_free char *text = strndup((const char *)data, size);
	char *json = strstr(text, "%%");

	if (!sources.sysfs) {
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
