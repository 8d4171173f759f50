/* SPDX-License-Identifier: MIT */
/* Finds the events that a query names. */
#pragma once

#include "metrics/metric.h"
#include "query/query.h"

/* Fails with -EINVAL if it names one that is not in the set. `metrics` may be NULL. */
int select_events(const struct query *query, const struct event_set *events,
		  const struct metric_set *metrics, struct event_choice *choice,
		  struct error *error);

/* The index of the metric that `by` names, or -ENOENT. */
int find_ranking_metric(const struct query *query, const struct metric_plan *plan);
