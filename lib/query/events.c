/* SPDX-License-Identifier: MIT */
#include "query/events.h"

int refuse_key(const struct event_set *events, const struct metric_plan *plan,
	       const char *parameter, const char *key, struct error *error)
{
	struct error keys = { "" };

	for (size_t i = plan ? metric_plan_count(plan) : 0; i-- > 0;)
		error_prepend(&keys, "%s%s", i ? ", " : ", and the metrics ",
			      metric_plan_name(plan, i));
	for (size_t i = events->count; i-- > 0;)
		error_prepend(&keys, "%s%s", i ? ", " : "", events->events[i].key);
	return error_set(error, -EINVAL, "%s: no event %s is counted; there are %s", parameter, key,
			 keys.text);
}

static bool can_rank(const struct event *event)
{
	return !event->unsupported[0] && !event->system_only;
}

int find_metric(const struct metric_plan *plan, const char *key)
{
	char own_key[EVENT_NAME_SIZE];

	for (size_t i = 0; i < metric_plan_count(plan); i++) {
		event_key_from_name(metric_plan_name(plan, i), own_key);
		if (streq(own_key, key))
			return (int)i;
	}
	return -ENOENT;
}

double row_metric(const struct metric_plan *plan, int metric, const struct snapshot *snapshot,
		  const struct row *row, const struct amount *amounts)
{
	double counts[EVENTS_MAX];

	snapshot_scaled_counts(snapshot, row, amounts, counts);
	return metric_plan_compute(plan, (size_t)metric, counts, snapshot->heading.interval_ns);
}

static int choose_metric(const struct query *query, const struct event_set *events,
			 const struct metric_set *metrics, struct event_choice *choice,
			 struct error *error)
{
	CLEANUP(metric_plan_free)
	struct metric_plan *plan = metrics ? metric_plan_new(metrics, events) : NULL;

	if (metrics && !plan)
		return error_no_memory(error);
	choice->by_metric = plan && find_metric(plan, query->by) >= 0;
	return choice->by_metric ? 0 : refuse_key(events, plan, "by", query->by, error);
}

static int choose_rank(const struct query *query, const struct event_set *events,
		       const struct metric_set *metrics, struct event_choice *choice,
		       struct error *error)
{
	int index = event_set_find(events, query->by ?: "cpu_clock");

	choice->by = (size_t)MAX(index, 0);
	if (index >= 0 && can_rank(&events->events[index]))
		return 0;
	if (query->by && index < 0)
		return choose_metric(query, events, metrics, choice, error);
	if (query->by)
		return error_set(error, -EINVAL, "by: cgroups have no count of %s: %s", query->by,
				 events->events[index].unsupported[0]
					 ? events->events[index].unsupported
					 : "it is counted for the whole system only");
	for (choice->by = 0; choice->by < events->count; choice->by++)
		if (can_rank(&events->events[choice->by]))
			return 0;
	return error_set(error, -EINVAL, "top: no event is counted for cgroups");
}

int select_events(const struct query *query, const struct event_set *events,
		  const struct metric_set *metrics, struct event_choice *choice,
		  struct error *error)
{
	bool named[EVENTS_MAX] = { false };
	int r;

	*choice = (struct event_choice){ 0 };
	r = query->top && query_has_rows(query) ? choose_rank(query, events, metrics, choice, error)
						: 0;
	if (r < 0)
		return r;
	for (size_t i = 0; i < query->event_count; i++) {
		int index = event_set_find(events, query->events[i]);

		if (index < 0)
			return refuse_key(events, NULL, "events", query->events[i], error);
		named[index] = true;
	}
	for (size_t i = 0; i < events->count; i++)
		if (named[i] || query->event_count == 0)
			choice->indices[choice->count++] = (uint8_t)i;
	return 0;
}
