/* SPDX-License-Identifier: MIT */
#include "events/listing.h"

#include <search.h>

#include "events/generic.h"
#include "events/tracepoint.h"
#include "events/vendor.h"
#include "events/waits.h"

struct listing {
	const struct event_lookup *lookup;
	event_visitor visit;
	void *userdata;

	void *seen; /* a tree of names: each box of an uncore PMU repeats them */
	const char *kind;
	const struct pmu *pmu; /* that is being listed */
	char family[NAME_MAX + 1];
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Returns 1 if the name is new. */
static int remember(struct listing *listing, const char *name)
{
	char *copy;

	if (tfind(name, &listing->seen, compare_names))
		return 0;
	copy = strdup(name);
	if (copy && tsearch(copy, &listing->seen, compare_names))
		return 1;
	free(copy);
	return -ENOMEM;
}

static int add(struct listing *listing, struct listed_event entry)
{
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	int r = remember(listing, entry.name);

	if (r <= 0)
		return r;
	r = event_specs_parse_on(entry.name, listing->lookup, &specs, NULL);
	if (r < 0)
		return r == -ENOMEM ? r : 0;
	/* For a top-down event this is the `slots` that was put first, which opens if that does. */
	entry.spec = &specs->specs[0];
	if (entry.spec->part_count == 0 && !entry.spec->is_wait)
		return 0;
	entry.kind = listing->kind;
	entry.system_only = entry.spec->event.system_only;
	if (!entry.description && entry.spec->event.note[0])
		entry.description = entry.spec->event.note;
	return listing->visit(listing->userdata, &entry);
}

static int add_generic(void *listing, const char *name, const char *alias)
{
	return add(listing, (struct listed_event){ .name = name, .alias = alias });
}

static int add_described(void *listing, const char *name, const char *description)
{
	return add(listing, (struct listed_event){ .name = name, .description = description });
}

static int add_named(void *userdata, const char *name, UNUSED const char *detail)
{
	struct listing *listing = userdata;
	char spelt[2 * NAME_MAX + sizeof("//")];

	snprintf(spelt, sizeof(spelt), "%s/%s/", listing->family, name);
	return add(listing, (struct listed_event){ .name = spelt });
}

static int add_tracepoint(void *userdata, const char *name, UNUSED const char *detail)
{
	struct listing *listing = userdata;

	return listing->visit(listing->userdata,
			      &(struct listed_event){ .kind = "tracepoint", .name = name });
}

static int list_generic(struct listing *listing, const char *kind, uint32_t type)
{
	listing->kind = kind;
	return generic_event_each(type, add_generic, listing);
}

static int list_pmus(struct listing *listing)
{
	listing->kind = "pmu";
	pmu_list_for_each(pmu, listing->lookup->pmus) {
		int r;

		pmu_family(pmu, listing->family);
		r = pmu_each_name(pmu, "events", add_named, listing);
		if (r < 0)
			return r;
	}
	return 0;
}

static int add_from_table(void *userdata, const char *name)
{
	struct listing *listing = userdata;
	struct listed_event listed = { .kind = listing->kind, .name = name, .system_only = true };
	struct table_entry entry;
	int r = event_lookup_entry(listing->lookup, listing->pmu, name, &entry, NULL);

	if (r <= 0 || entry.problem.text[0])
		return r;
	if (listing->pmu->kind == PMU_CORE)
		return add_described(listing, name, entry.description);
	listed.description = entry.description;
	r = remember(listing, name);
	return r <= 0 ? r : listing->visit(listing->userdata, &listed);
}

static int list_tables(struct listing *listing, struct error *error)
{
	listing->family[0] = '\0';
	pmu_list_for_each(pmu, listing->lookup->pmus) {
		char family[NAME_MAX + 1];
		const struct table *table;
		int r = event_lookup_table(listing->lookup, pmu, &table, error);

		pmu_family(pmu, family);
		listing->pmu = pmu;
		if (table && !streq(family, listing->family))
			r = table_each(table, add_from_table, listing);
		if (r < 0)
			return r;
		memcpy(listing->family, family, sizeof(family));
	}
	return 0;
}

int event_listing_each(const struct event_lookup *lookup, const char *tracefs, event_visitor visit,
		       void *userdata, struct error *error)
{
	struct listing listing = { lookup, visit, userdata, .seen = NULL };
	int r = list_generic(&listing, "hardware", PERF_TYPE_HARDWARE);

	if (r >= 0)
		r = list_generic(&listing, "cache", PERF_TYPE_HW_CACHE);
	if (r >= 0)
		r = list_generic(&listing, "software", PERF_TYPE_SOFTWARE);
	listing.kind = "wait";
	if (r >= 0)
		r = wait_event_each(add_described, &listing);
	if (r >= 0)
		r = list_pmus(&listing);
	listing.kind = "vendor";
	if (r >= 0)
		r = list_tables(&listing, error);
	if (r >= 0 && lookup->pmus->core_count > 0)
		r = vendor_event_each(add_described, &listing);
	if (r >= 0 && tracefs)
		r = tracepoint_each(tracefs, add_tracepoint, &listing);
	tdestroy(listing.seen, free);
	return r;
}
