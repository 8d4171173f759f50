/* SPDX-License-Identifier: MIT */
/* The CPUs on which uncore PMUs are read now, since hotplug changes them. */
#pragma once

#include "events/spec.h"

/* Start from zeros. */
struct masks {
	struct pmu_list *pmus; /* read when it is first needed */
};

/* -ENOENT if the part's PMU has none. */
int masks_read(struct masks *masks, const struct event_part *part, struct cpu_list *mask);

void masks_clear_at(struct masks *masks);
