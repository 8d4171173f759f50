/* SPDX-License-Identifier: MIT */
/* Every event name that a machine offers. */
#pragma once

#include "events/pmu.h"
#include "events/spec.h"

struct listed_event {
	const char *kind;	       /* hardware, cache, software, pmu, vendor or tracepoint */
	const char *name;	       /* as the events setting takes it */
	const char *alias;	       /* or NULL */
	const char *description;       /* or NULL */
	const struct event_spec *spec; /* NULL for a tracepoint, of which there are thousands */
};

/* The entry is borrowed. A negative result ends the listing, and is its result. */
typedef int (*event_visitor)(void *userdata, const struct listed_event *entry);

/*
 * Gives each name once, and only if it parses and is not known to be unsupported. Whether it opens
 * is for the kernel to say. Tracepoints are left out unless `tracefs` is given.
 */
int event_listing_each(const struct event_sources *sources, const struct pmu_list *pmus,
		       const char *tracefs, event_visitor visit, void *userdata);
