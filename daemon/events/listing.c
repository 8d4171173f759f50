/* SPDX-License-Identifier: MIT */
#include "events/listing.h"

#include <search.h>

#include "events/generic.h"
#include "events/tracepoint.h"
#include "events/vendor.h"
#include "events/waits.h"

struct listing {
	const struct event_sources *sources;
	const struct pmu_list *pmus;
	event_visitor visit;
	void *userdata;

	void *seen; /* a tree of names: each box of an uncore PMU repeats them */
	const char *kind;
	char family[NAME_MAX + 1]; /* of the PMU being listed */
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
	r = event_specs_parse_on(entry.name, listing->sources, listing->pmus, &specs, NULL);
	if (r < 0 || (specs->specs[0].part_count == 0 && !specs->specs[0].is_wait))
		return r == -ENOMEM ? r : 0;
	entry.kind = listing->kind;
	entry.spec = &specs->specs[0];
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
	pmu_list_for_each(pmu, listing->pmus) {
		int r;

		pmu_family(pmu, listing->family);
		r = pmu_each_name(pmu, "events", add_named, listing);
		if (r < 0)
			return r;
	}
	return 0;
}

int event_listing_each(const struct event_sources *sources, const struct pmu_list *pmus,
		       const char *tracefs, event_visitor visit, void *userdata)
{
	struct listing listing = { sources, pmus, visit, userdata, .seen = NULL };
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
	if (r >= 0 && pmus->core_count > 0)
		r = vendor_event_each(add_described, &listing);
	if (r >= 0 && tracefs)
		r = tracepoint_each(tracefs, add_tracepoint, &listing);
	tdestroy(listing.seen, free);
	return r;
}
