/* SPDX-License-Identifier: MIT */
/* The first line is a formula. Each later line is the name of an event. */
#include <assert.h>
#include <math.h>

#include "../fixtures/fuzz.h"
#include "metrics/metric.h"

static struct event_set *read_events(char *lines)
{
	struct event_set *events = event_set_new(EVENTS_MAX);

	for (events->count = 0; lines && events->count < EVENTS_MAX; events->count++) {
		struct event *event = &events->events[events->count];

		snprintf(event->name, sizeof(event->name), "%s", strsep(&lines, "\n"));
		event_key_from_name(event->name, event->key);
	}
	return events;
}

static void compute_all(const struct metric_plan *plan, size_t event_count)
{
	static const double samples[] = { 7, 0, 0x1p64, NAN, 1e-300 };
	auto_free double *counts = calloc(MAX(event_count, 1), sizeof(*counts));

	for (size_t shift = 0; shift < ARRAY_SIZE(samples); shift++) {
		for (size_t i = 0; i < event_count; i++)
			counts[i] = samples[(i + shift) % ARRAY_SIZE(samples)];
		for (size_t i = 0; i < metric_plan_count(plan); i++)
			assert(!isinf(metric_plan_compute(plan, i, counts, shift)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = strndup((const char *)data, size);
	char *rest = text, *formula = strsep(&rest, "\n");
	CLEANUP(event_set_unref) struct event_set *events = read_events(rest);
	CLEANUP(metric_set_free) struct metric_set *set = metric_set_new();
	struct error error = { "" };
	bool usable = metric_set_define(set, "mine", formula, "file:1", &error) == 0 &&
		      metric_set_check(set, events, &error) == 0;
	CLEANUP(metric_plan_free) struct metric_plan *plan = metric_plan_new(set, events);
	size_t count = metric_plan_count(plan);

	assert(usable == !error.text[0]);
	assert(usable == (count > 0 && streq(metric_plan_name(plan, count - 1), "mine")));
	compute_all(plan, events->count);
	return 0;
}
