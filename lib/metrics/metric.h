/* SPDX-License-Identifier: MIT */
/* Metrics: arithmetic over event counts, built in or from the config. */
#pragma once

#include "common/error.h"
#include "model/event.h"

#define METRICS_MAX 64
#define METRIC_NAME_MAX 64

/* Ends with an entry that has no name. */
extern const struct builtin_metric {
	const char *name, *formula;
} builtin_metrics[];

/* The definitions, which name events by key. */
struct metric_set;

/* The built-in metrics. NULL if out of memory. */
struct metric_set *metric_set_new(void);
void metric_set_free(struct metric_set *set);
DEFINE_CLEANUP(struct metric_set *, metric_set_free)

/* The length of all their names, with `extra` bytes for each. `set` may be NULL. */
size_t metric_set_text_size(const struct metric_set *set, size_t extra);

/*
 * Adds a metric, and removes an earlier one of the same name. An empty formula only removes.
 * `origin` is its place in the config, for metric_set_check(). Fails with -EINVAL or -ENOMEM.
 */
int metric_set_define(struct metric_set *set, const char *name, const char *formula,
		      const char *origin, struct error *error);

/* Fails with -EINVAL, naming the place in the config, if a user's metric needs a missing event. */
int metric_set_check(const struct metric_set *set, const struct event_set *events,
		     struct error *error);

/* The metrics whose events are all present and supported, ready to compute. It borrows `set`. */
struct metric_plan;

struct metric_plan *metric_plan_new(const struct metric_set *set, const struct event_set *events);
void metric_plan_free(struct metric_plan *plan);
DEFINE_CLEANUP(struct metric_plan *, metric_plan_free)

size_t metric_plan_count(const struct metric_plan *plan);
const char *metric_plan_name(const struct metric_plan *plan, size_t metric);

/*
 * `counts` has one entry for each event, already multiplied by its scale, and NAN where it was not
 * measured. Returns NAN if the metric is undefined, and never an infinity.
 */
double metric_plan_compute(const struct metric_plan *plan, size_t metric, const double *counts,
			   uint64_t interval_ns);
