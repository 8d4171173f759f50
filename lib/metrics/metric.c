/* SPDX-License-Identifier: MIT */
#include "metrics/metric.h"

#include <ctype.h>

#include "common/suggest.h"
#include "metrics/alias.h"
#include "metrics/formula.h"

const struct builtin_metric builtin_metrics[] = {
	{ "cpus", "cpu_clock / interval_ns" },
	{ "waiting", "cpu_wait / interval_ns" },
	{ "throttled", "cpu_throttled / interval_ns" },
	{ "blocked", "io_wait / interval_ns" },
	{ "ipc", "instructions / cycles" },
	{ "ghz", "cycles / cpu_clock" },
	{ "cache_mpki", "1000 * cache_misses / instructions" },
	{ "branch_mpki", "1000 * branch_misses / instructions" },
	{ NULL, NULL },
};

struct metric {
	char name[METRIC_NAME_MAX + 1];
	char *origin; /* NULL if it is built in */
	struct formula formula;
};

struct metric_set {
	size_t count;
	struct metric *metrics[METRICS_MAX];
};

struct planned_metric {
	const struct metric *metric;
	uint8_t *events; /* for each key of the formula */
};

struct metric_plan {
	size_t count;
	struct planned_metric metrics[METRICS_MAX];
	uint8_t events[];
};

_Static_assert(EVENTS_MAX <= UINT8_MAX, "a plan holds the index of an event in one byte");

static void metric_free(struct metric *metric)
{
	formula_clear(&metric->formula);
	free(metric->origin);
	free(metric);
}

DEFINE_CLEANUP(struct metric *, metric_free)

struct metric_set *metric_set_new(void)
{
	CLEANUP(metric_set_free) struct metric_set *set = calloc(1, sizeof(*set));

	for (const struct builtin_metric *metric = builtin_metrics; set && metric->name; metric++)
		if (metric_set_define(set, metric->name, metric->formula, NULL, NULL) < 0)
			return NULL;
	return TAKE(set);
}

void metric_set_free(struct metric_set *set)
{
	for (size_t i = 0; set && i < set->count; i++)
		metric_free(set->metrics[i]);
	free(set);
}

size_t metric_set_text_size(const struct metric_set *set, size_t extra)
{
	size_t size = 0;

	for (size_t i = 0; set && i < set->count; i++)
		size += strlen(set->metrics[i]->name) + extra;
	return size;
}

static bool remove_metric(struct metric_set *set, const char *name)
{
	size_t kept = 0, count = set->count;

	for (size_t i = 0; i < count; i++) {
		if (streq(set->metrics[i]->name, name))
			metric_free(set->metrics[i]);
		else
			set->metrics[kept++] = set->metrics[i];
	}
	set->count = kept;
	return kept < count;
}

static bool valid_name(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

	return islower((unsigned char)name[0]) && !name[length] && length <= METRIC_NAME_MAX;
}

int metric_set_define(struct metric_set *set, const char *name, const char *formula,
		      const char *origin, struct error *error)
{
	CLEANUP(metric_free) struct metric *metric = NULL;
	int r;

	if (!valid_name(name))
		return error_set(error, -EINVAL,
				 "a name is a letter, then letters, digits and _, up to %d in all",
				 METRIC_NAME_MAX);
	if (!*formula)
		return remove_metric(set, name) ? 0 : error_set(error, -EINVAL, "needs a formula");
	metric = calloc(1, sizeof(*metric));
	if (!metric)
		return error_no_memory(error);
	memcpy(metric->name, name, strlen(name) + 1);
	metric->origin = origin ? strdup(origin) : NULL;
	if (origin && !metric->origin)
		return error_no_memory(error);
	r = formula_compile(formula, &metric->formula, error);
	if (r < 0)
		return r;
	remove_metric(set, name);
	if (set->count == METRICS_MAX)
		return error_set(error, -EINVAL, "more than %d metrics, with the built-in ones",
				 METRICS_MAX);
	set->metrics[set->count++] = TAKE(metric);
	return 0;
}

/* Returns the first key that no event has, or NULL if all were found. */
static const char *find_keys(const struct formula *formula, const struct event_set *events,
			     uint8_t *found)
{
	for (size_t k = 0; k < formula->key_count; k++) {
		int event = event_set_find(events, formula->keys[k]);

		if (event < 0)
			return formula->keys[k];
		found[k] = (uint8_t)event;
	}
	return NULL;
}

static int refuse_key(const struct metric *metric, const char *key, const struct event_set *events,
		      struct error *error)
{
	struct suggestion suggestion = { .typed = key };

	for (size_t i = 0; i < events->count; i++)
		suggestion_offer(&suggestion, events->events[i].key);
	suggestion_offer(&suggestion, "interval_s");
	suggestion_offer(&suggestion, "interval_ns");
	return error_set(
		error, -EINVAL,
		"%s: metric %s: no event has the key \"%s\" (the nearest is %s); a key has "
		"_ for - and :, and its event must be listed in events",
		metric->origin, metric->name, key, suggestion.nearest);
}

int metric_set_check(const struct metric_set *set, const struct event_set *events,
		     struct error *error)
{
	uint8_t found[FORMULA_STEPS_MAX];

	for (size_t i = 0; i < set->count; i++) {
		const struct metric *metric = set->metrics[i];
		const char *missing = find_keys(&metric->formula, events, found);

		if (missing && metric->origin)
			return refuse_key(metric, missing, events, error);
	}
	return 0;
}

static bool is_computable(const struct metric *metric, const struct event_set *events,
			  uint8_t *found)
{
	if (!metric->origin)
		return metric_find_aliases(&metric->formula, events, found);
	if (find_keys(&metric->formula, events, found))
		return false;
	for (size_t k = 0; k < metric->formula.key_count; k++)
		if (events->events[found[k]].unsupported[0])
			return false;
	return true;
}

struct metric_plan *metric_plan_new(const struct metric_set *set, const struct event_set *events)
{
	struct metric_plan *plan;
	size_t key_count = 0;
	uint8_t *found;

	for (size_t i = 0; i < set->count; i++)
		key_count += set->metrics[i]->formula.key_count;
	plan = calloc(1, sizeof(*plan) + key_count);
	if (!plan)
		return NULL;
	found = plan->events;
	for (size_t i = 0; i < set->count; i++) {
		const struct metric *metric = set->metrics[i];

		if (is_computable(metric, events, found))
			plan->metrics[plan->count++] = (struct planned_metric){ metric, found };
		found += metric->formula.key_count;
	}
	return plan;
}

void metric_plan_free(struct metric_plan *plan)
{
	free(plan);
}

size_t metric_plan_count(const struct metric_plan *plan)
{
	return plan->count;
}

const char *metric_plan_name(const struct metric_plan *plan, size_t metric)
{
	return plan->metrics[metric].metric->name;
}

double metric_plan_compute(const struct metric_plan *plan, size_t metric, const double *counts,
			   uint64_t interval_ns)
{
	const struct planned_metric *planned = &plan->metrics[metric];

	return formula_compute(&planned->metric->formula, planned->events, counts, interval_ns);
}
