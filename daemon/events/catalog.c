/* SPDX-License-Identifier: MIT */
#include "events/catalog.h"

#include <search.h>

#include "events/generic.h"
#include "events/tracepoint.h"
#include "events/vendor.h"

struct catalog {
	const struct event_sources *sources;
	const struct pmu_list *pmus;
	catalog_visitor visit;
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
static int remember(struct catalog *catalog, const char *name)
{
	char *copy;

	if (tfind(name, &catalog->seen, compare_names))
		return 0;
	copy = strdup(name);
	if (copy && tsearch(copy, &catalog->seen, compare_names))
		return 1;
	free(copy);
	return -ENOMEM;
}

static int add(struct catalog *catalog, struct catalog_entry entry)
{
	CLEANUP(event_specs_free) struct event_specs *specs = NULL;
	int r = remember(catalog, entry.name);

	if (r <= 0)
		return r;
	r = event_specs_parse_on(entry.name, catalog->sources, catalog->pmus, &specs, NULL);
	if (r < 0 || specs->specs[0].part_count == 0)
		return r == -ENOMEM ? r : 0;
	entry.kind = catalog->kind;
	entry.spec = &specs->specs[0];
	return catalog->visit(catalog->userdata, &entry);
}

static int add_generic(void *catalog, const char *name, const char *alias)
{
	return add(catalog, (struct catalog_entry){ .name = name, .alias = alias });
}

static int add_vendor(void *catalog, const char *name, const char *description)
{
	return add(catalog, (struct catalog_entry){ .name = name, .description = description });
}

static int add_named(void *userdata, const char *name, UNUSED const char *detail)
{
	struct catalog *catalog = userdata;
	char spelt[2 * NAME_MAX + sizeof("//")];

	snprintf(spelt, sizeof(spelt), "%s/%s/", catalog->family, name);
	return add(catalog, (struct catalog_entry){ .name = spelt });
}

static int add_tracepoint(void *userdata, const char *name, UNUSED const char *detail)
{
	struct catalog *catalog = userdata;

	return catalog->visit(catalog->userdata,
			      &(struct catalog_entry){ .kind = "tracepoint", .name = name });
}

static int list_generic(struct catalog *catalog, const char *kind, uint32_t type)
{
	catalog->kind = kind;
	return generic_event_each(type, add_generic, catalog);
}

static int list_pmus(struct catalog *catalog)
{
	catalog->kind = "pmu";
	pmu_list_for_each(pmu, catalog->pmus) {
		int r;

		pmu_family(pmu, catalog->family);
		r = pmu_each_name(pmu, "events", add_named, catalog);
		if (r < 0)
			return r;
	}
	return 0;
}

int event_catalog_each(const struct event_sources *sources, const struct pmu_list *pmus,
		       const char *tracefs, catalog_visitor visit, void *userdata)
{
	struct catalog catalog = { sources, pmus, visit, userdata, .seen = NULL };
	int r = list_generic(&catalog, "hardware", PERF_TYPE_HARDWARE);

	if (r >= 0)
		r = list_generic(&catalog, "cache", PERF_TYPE_HW_CACHE);
	if (r >= 0)
		r = list_generic(&catalog, "software", PERF_TYPE_SOFTWARE);
	if (r >= 0)
		r = list_pmus(&catalog);
	catalog.kind = "vendor";
	if (r >= 0 && pmus->core_count > 0)
		r = vendor_event_each(add_vendor, &catalog);
	if (r >= 0 && tracefs)
		r = tracepoint_each(tracefs, add_tracepoint, &catalog);
	tdestroy(catalog.seen, free);
	return r;
}
