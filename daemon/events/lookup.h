/* SPDX-License-Identifier: MIT */
/* What names are looked up in, for as long as that goes on. */
#pragma once

#include "events/pmu.h"
#include "events/tables/tables.h"

/* Where the machine describes itself. Tests give folders. */
struct event_sources {
	const char *sysfs;  /* normally "/sys"; tracefs is looked for below it */
	const char *tables; /* the directory of perf's tables, or NULL */
};

struct event_lookup {
	struct event_sources sources;
	struct pmu_list *pmus;
	struct tables *tables;
};

/* The paths are borrowed. */
int event_lookup_new(const struct event_sources *sources, struct event_lookup **lookup,
		     struct error *error);

/* Gives back all that the vendors' tables took, libpfm4's included. */
void event_lookup_free(struct event_lookup *lookup);
DEFINE_CLEANUP(struct event_lookup *, event_lookup_free)

/* perf's table for the CPUs of this PMU, or NULL. */
int event_lookup_table(const struct event_lookup *lookup, const struct pmu *pmu,
		       const struct table **table, struct error *error);

/* Whether the cores have one. */
bool event_lookup_has_table(const struct event_lookup *lookup);

/* Returns 1 if that table has the name for this PMU, and 0 if not. */
int event_lookup_entry(const struct event_lookup *lookup, const struct pmu *pmu, const char *name,
		       struct table_entry *entry, struct error *error);
