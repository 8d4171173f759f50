/* SPDX-License-Identifier: MIT */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "../fixtures/machines.h"
#include "events/spec.h"

static struct event_lookup *lookup;

static void make_machine(void)
{
#if defined(__x86_64__)
	/*
	 * The same on every host, and with small tables: each unknown name is sought in them all.
	 */
	setenv("LIBPFM_FORCE_PMU", "amd64_k7", 1);
#endif
	folders_setup();
	atexit(folders_teardown);
	event_lookup_new(&(struct event_sources){ .sysfs = machine_hybrid() }, &lookup, NULL);
	assert(lookup);
}

static void check_parts(const struct event_spec *spec)
{
	unsigned cpus_in_all = 0;
	struct cpu_list seen = { 0 };

	assert((spec->part_count == 0) == (spec->event.unsupported[0] || spec->is_wait));
	for (size_t i = 0; i < spec->part_count; i++) {
		cpus_in_all += cpu_list_count(&spec->parts[i].cpus);
		for (size_t word = 0; word < ARRAY_SIZE(seen.bits); word++)
			seen.bits[word] |= spec->parts[i].cpus.bits[word];
	}
	assert(spec->event.system_only || cpus_in_all == cpu_list_count(&seen));
}

/* The name that readers see can be given back, and means the same event. */
static void check_name(const struct event_spec *spec)
{
	CLEANUP(event_specs_free) struct event_specs *again = NULL;
	int r = event_specs_parse_on(spec->event.name, lookup, &again, NULL);
	const struct event_spec *same;

	/* A top-down event gets a `slots` before it. */
	assert(r == 0 && (again->count == 1 || skip_prefix(again->specs[0].event.name, "slots")));
	same = &again->specs[again->count - 1];
	assert(streq(same->event.key, spec->event.key));
	assert(same->part_count == spec->part_count || strstr(spec->event.unsupported, "slots") ||
	       strstr(same->event.unsupported, "slots"));
	for (size_t i = 0; i < MIN(spec->part_count, same->part_count); i++) {
		struct perf_event_attr *attr = &same->parts[i].attr;

		attr->pinned = spec->parts[i].attr.pinned;
		assert(memcmp(attr, &spec->parts[i].attr, sizeof(*attr)) == 0);
	}
}

static void check_spec(const struct event_specs *specs, size_t index)
{
	const struct event_spec *spec = &specs->specs[index];
	const char *key = spec->event.key;

	assert(key[0] && !key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_")]);
	for (size_t i = 0; i < index; i++)
		assert(!streq(specs->specs[i].event.key, key));
	assert(spec->event.scale > 0);
	assert(spec->leader == index || (spec->group && spec->leader == spec[-1].leader));
	assert(!spec->group || !spec->event.system_only);
	check_parts(spec);
	check_name(spec);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	auto_free char *text = strndup((const char *)data, size);
	struct error error = { "" };
	int r;

	if (!lookup)
		make_machine();
	r = event_specs_parse_on(text, lookup, &specs, &error);
	assert(r == 0 || (r == -EINVAL && error.text[0]));
	for (size_t i = 0; r == 0 && i < specs->count; i++)
		check_spec(specs, i);
	return 0;
}
