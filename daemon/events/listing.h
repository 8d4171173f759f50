/* SPDX-License-Identifier: MIT */
/* Every event name that a machine offers. */
#pragma once

#include "events/pmu.h"
#include "events/spec.h"

struct listed_event {
	const char *kind;	 /* hardware, cache, software, pmu, vendor or tracepoint */
	const char *name;	 /* as the events setting takes it */
	const char *alias;	 /* or NULL */
	const char *description; /* or NULL */
	/* NULL for a tracepoint or an uncore event of perf's tables, of which there are thousands.
	 */
	const struct event_spec *spec;
	bool system_only;
};

/* The entry is borrowed. A negative result ends the listing, and is its result. */
typedef int (*event_visitor)(void *userdata, const struct listed_event *entry);

/*
 * Gives each name once, and only if it parses and is not known to be unsupported. Whether it opens
 * is for the kernel to say. Tracepoints are left out unless `tracefs` is given. Only a fault in
 * the tables has a message.
 */
int event_listing_each(const struct event_lookup *lookup, const char *tracefs, event_visitor visit,
		       void *userdata, struct error *error);
