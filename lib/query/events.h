/* SPDX-License-Identifier: MIT */
/* Finds the events that a query names. */
#pragma once

#include "metrics/metric.h"
#include "query/query.h"

/* Fails with -EINVAL if it names one that is not in the set. `metrics` may be NULL. */
int select_events(const struct query *query, const struct event_set *events,
		  const struct metric_set *metrics, struct event_choice *choice,
		  struct error *error);

/* The index of the metric whose name, made a key as an event's is, is `key`; or -ENOENT. */
int find_metric(const struct metric_plan *plan, const char *key);
/* Its value for `amounts`, which are a row's `self` or `delta`. */
double row_metric(const struct metric_plan *plan, int metric, const struct snapshot *snapshot,
		  const struct row *row, const struct amount *amounts);

/* Returns -EINVAL, and lists the keys that there are. `plan` is NULL if no metric would do. */
int refuse_key(const struct event_set *events, const struct metric_plan *plan,
	       const char *parameter, const char *key, struct error *error);
