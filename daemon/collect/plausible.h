/* SPDX-License-Identifier: MIT */
/*
 * Notices a PMU that cannot be right. Some hypervisors offer one that opens, claims to run, and
 * counts next to nothing.
 */
#pragma once

#include "events/spec.h"
#include "model/interval.h"

#define IMPLAUSIBLE_PMU_CURE                                                                  \
	"in a virtual machine, have its virtual PMU mended or turned off; until then, leave " \
	"hardware events out"

/* Whether it is cycles or instructions, in every mode, which any running CPU must advance. */
bool event_has_known_rate(const struct event_spec *spec);

/* Whether such an event can count that much in `running_ns`, of which the CPU worked `busy_ns`. */
bool rate_is_plausible(uint64_t count, uint64_t busy_ns, uint64_t running_ns);

/* Start with all zero. */
struct pmu_judge {
	struct evidence *evidence; /* by CPU and kind of event */
	unsigned cpu_limit;
	uint64_t next_look_ns, warning_ends_ns;
	uint64_t verdicts; /* against the PMU, ever */
};

/* `specs` are the interval's events, and `now` is when it ended, on any steady clock. */
void pmu_judge_look(struct pmu_judge *judge, const struct event_specs *specs,
		    const struct interval *interval, bool tells_idle, uint64_t now);

/* A literal, or NULL. */
const char *pmu_judge_warning(const struct pmu_judge *judge, uint64_t now);

void pmu_judge_release(struct pmu_judge *judge);
