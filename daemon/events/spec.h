/* SPDX-License-Identifier: MIT */
/* Events as `perf stat -e` spells them, turned into what perf_event_open() takes. */
#pragma once

#include <linux/perf_event.h>

#include "events/lookup.h"
#include "model/event.h"
#include "model/wait-kind.h"

/* An event on one PMU. Hybrid CPUs have a part for each kind of core, uncore one for each box. */
struct event_part {
	/* What to count, and for whom; nothing on reading or sampling. */
	struct perf_event_attr attr;
	struct cpu_list cpus; /* where to open it; every bit is set if that is anywhere */
};

struct event_spec {
	/* Its `unsupported` is set if the name alone shows it; there are no parts then. */
	struct event event;
	char *group;	       /* the text of its {group}, or NULL. Members follow each other */
	size_t leader;	       /* the index of its group's first member, or its own */
	bool software;	       /* the kernel counts it without a PMU, so it is never multiplexed */
	bool host_only;	       /* the kernel takes it only with exclude_guest */
	unsigned dropped_bits; /* the low ones of a system_only count; its scale allows for that */
	struct event_part *parts; /* unless it is system_only, no two have a CPU in common */
	size_t part_count;
	bool is_wait; /* then it has no parts */
	enum wait_kind wait_kind;
};

static inline bool event_is_measured_wait(const struct event_spec *spec)
{
	return spec->is_wait && !spec->event.unsupported[0];
}

/* Whether it is that software event, with no modifier that would make it count less. */
static inline bool event_is_plain(const struct event_spec *spec, uint64_t config)
{
	const struct perf_event_attr *attr = spec->part_count ? &spec->parts[0].attr : NULL;

	return attr && attr->type == PERF_TYPE_SOFTWARE && attr->config == config &&
	       !attr->exclude_user && !attr->exclude_kernel && !attr->exclude_idle;
}

struct event_specs {
	size_t count;
	struct event_spec specs[EVENTS_MAX + WAIT_KINDS]; /* the extra room is for parsing alone */
};

/*
 * Events are split by commas or spaces. -EINVAL means that the text is wrong. Any other error is
 * the machine's, such as an unmounted tracefs, and its message says what to do.
 */
int event_specs_parse(const char *text, const struct event_sources *sources,
		      struct event_specs **specs, struct error *error);

/* The same for one who parses many lists. */
int event_specs_parse_on(const char *text, const struct event_lookup *lookup,
			 struct event_specs **specs, struct error *error);

/* Marks the events of waiting unsupported for that reason, or supported if it is NULL. */
void event_specs_set_wait_lack(struct event_specs *specs, const char *lack);

void event_specs_free(struct event_specs *specs);
DEFINE_CLEANUP(struct event_specs *, event_specs_free)

/* Why perf_event_open() failed with this negative errno, for an operator, with the cure. */
void event_explain_failure(const struct event_spec *spec, const struct event_sources *sources,
			   int failure, char reason[EVENT_REASON_SIZE]);
