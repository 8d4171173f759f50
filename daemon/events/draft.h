/* SPDX-License-Identifier: MIT */
/* One event while its name is being looked up. Each kind of name has a file that fills it in. */
#pragma once

#include "events/pmu.h"
#include "events/spec.h"

#define NO_HARDWARE_PMU "no hardware PMU"
#define TABLES_CURE "install them, or set event_tables"

struct event_draft {
	const struct event_lookup *lookup;
	const struct pmu_list *pmus; /* the lookup's */
	struct event_spec *spec;
	struct error *error;
};

static inline struct event_draft event_draft_for(const struct event_lookup *lookup,
						 struct event_spec *spec, struct error *error)
{
	return (struct event_draft){ lookup, lookup->pmus, spec, error };
}

/* What a lookup returns, unless it is a negative errno. */
enum {
	EVENT_UNKNOWN, /* not a name of this kind; the draft is as it was */
	EVENT_FOUND,   /* it has parts now, or is marked unsupported */
};

/* Adds a part on `pmu`, or with NULL one that opens on any CPU. Returns EVENT_FOUND. */
int event_draft_add(struct event_draft *draft, const struct pmu *pmu,
		    const struct perf_event_attr *attr);

/* Adds a generic, cache or raw event once for each kind of core. Returns EVENT_FOUND. */
int event_draft_add_cores(struct event_draft *draft, const struct perf_event_attr *attr);

/* Aims a generic, cache or raw event at one kind of core. */
void event_aim_at_core(struct perf_event_attr *attr, const struct pmu *core);

/* An Arm core takes any code, and counts 0 for an optional event that it lacks. */
bool arm_core_lacks(const struct pmu *pmu, uint64_t code);

/* Drops its parts, and says why. Returns EVENT_FOUND. */
int event_draft_unsupported(struct event_draft *draft, const char *format, ...) PRINTF(2, 3);
