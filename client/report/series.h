/* SPDX-License-Identifier: MIT */
/* What each workload did in each step of a span. */
#pragma once

#include "report/workloads.h"
#include "why/facts.h"

struct step {
	double start, end;  /* in seconds since the epoch */
	double gap_ns;	    /* without a record, since the step before */
	double clock_set_s; /* by how much the clock was set since then: below 0 if back */
	double missing_ns;  /* without a record, somewhere between `start` and `end` */
	struct usage usage; /* of all the workloads */
};

/* Whether it starts where the one before it ended. */
static inline bool step_adjoins(const struct step *step)
{
	return step->gap_ns == 0 && step->clock_set_s == 0;
}

struct sample {
	uint32_t step;
	float of[MEASURES];
};

/* One workload's. It has no sample for a step in which it did not run. */
struct track {
	struct sample *samples;
	size_t count, capacity;
	struct usage usage; /* over the steps that have each measure */
};

struct series {
	uint64_t step_ns;
	struct step *steps;
	size_t step_count, step_capacity;
	struct track *tracks;
	size_t track_count;

	struct usage usage;	      /* of all the tracks */
	double measured_ns[MEASURES]; /* for how long each was measured */
};

/* The shortest round length that cuts `extent_ns` into few enough steps for a chart. */
uint64_t series_choose_step(uint64_t extent_ns);

int series_init(struct series *series, const struct workloads *workloads, uint64_t step_ns);
void series_clear(struct series *series);
#define auto_series __attribute__((cleanup(series_clear)))

/* Takes a line of a history that is grouped by "cgroup". */
int series_add(struct series *series, const struct workloads *workloads,
	       const struct cgperf_snapshot *line);

/* A time as a mean number of tasks, or NAN if it was never measured. */
double series_mean(const struct series *series, const struct usage *usage, enum measure measure);
