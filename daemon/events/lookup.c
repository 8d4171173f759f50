/* SPDX-License-Identifier: MIT */
#include "events/lookup.h"

#include "events/tables/libpfm.h"

int event_lookup_new(const struct event_sources *sources, struct event_lookup **result,
		     struct error *error)
{
	CLEANUP(event_lookup_free) struct event_lookup *lookup = malloc(sizeof(*lookup));
	int r;

	if (lookup)
		*lookup = (struct event_lookup){ *sources, NULL,
						 tables_new(sources->tables, sources->sysfs) };
	if (!lookup || !lookup->tables)
		return error_no_memory(error);
	r = pmu_list_load(sources->sysfs, &lookup->pmus, error);
	if (r >= 0)
		*result = TAKE(lookup);
	return r;
}

void event_lookup_free(struct event_lookup *lookup)
{
	if (!lookup)
		return;
	libpfm_unload();
	pmu_list_free(lookup->pmus);
	tables_free(lookup->tables);
	free(lookup);
}

int event_lookup_table(const struct event_lookup *lookup, const struct pmu *pmu,
		       const struct table **table, struct error *error)
{
	*table = NULL;
	if (pmu->kind == PMU_OTHER)
		return 0;
	return tables_for_cpu(lookup->tables, cpu_list_next(&pmu->cpus, 0), table, error);
}

bool event_lookup_has_table(const struct event_lookup *lookup)
{
	const struct table *table = NULL;

	pmu_list_for_each(pmu, lookup->pmus)
		if (!table && pmu->kind == PMU_CORE)
			event_lookup_table(lookup, pmu, &table, NULL);
	return table;
}

int event_lookup_entry(const struct event_lookup *lookup, const struct pmu *pmu, const char *name,
		       struct table_entry *entry, struct error *error)
{
	const struct table *table;
	int r = event_lookup_table(lookup, pmu, &table, error);

	for (size_t i = 0; r >= 0 && table && table_find(table, name, i, entry); i++)
		if (entry->pmu[0] ? pmu_matches(pmu, entry->pmu) : pmu->kind == PMU_CORE)
			return 1;
	return r;
}
