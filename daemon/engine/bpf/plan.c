/* SPDX-License-Identifier: MIT */
#include "engine/bpf/plan.h"

/* Whether it is that software event, with no modifier that would make it count less. */
static bool is_plain(const struct event_spec *spec, uint64_t config)
{
	const struct perf_event_attr *attr = &spec->parts[0].attr;

	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config && !attr->exclude_user &&
	       !attr->exclude_kernel && !attr->exclude_idle;
}

bool plan_takes_from_runqueue(const struct event_spec *spec)
{
	return !spec->group && is_plain(spec, PERF_COUNT_SW_CONTEXT_SWITCHES);
}

static enum source_kind kind_of(const struct event_specs *specs, size_t event, bool reads_runqueue)
{
	const struct event_spec *spec = &specs->specs[event];

	if (spec->is_wait)
		return SOURCE_WAIT;
	if (counter_may_be_multiplexed(specs, event))
		return SOURCE_TIMED;
	if (reads_runqueue && plan_takes_from_runqueue(spec))
		return SOURCE_RUNQUEUE;
	if (is_plain(spec, PERF_COUNT_SW_CONTEXT_SWITCHES))
		return SOURCE_SWITCHES;
	if (is_plain(spec, PERF_COUNT_SW_CGROUP_SWITCHES))
		return SOURCE_CGROUP_SWITCHES;
	if (is_plain(spec, PERF_COUNT_SW_CPU_MIGRATIONS))
		return SOURCE_MIGRATIONS;
	return SOURCE_COUNT;
}

bool plan_uses_handle(const struct plan *plan, unsigned handle)
{
	for (size_t i = 0; i < plan->source_count; i++)
		if (plan->sources[i].handle == handle)
			return true;
	return false;
}

static int add_source(struct plan *plan, const struct plan *running, enum source_kind kind,
		      int kept_from)
{
	unsigned handle = kept_from == NO_SOURCE ? 0 : running->sources[kept_from].handle;

	while (kept_from == NO_SOURCE &&
	       (plan_uses_handle(running, handle) || plan_uses_handle(plan, handle)))
		handle++;
	plan->sources[plan->source_count] = (struct source){
		.kind = kind,
		.word = (__u8)plan->word_count,
		.handle = (__u8)handle,
		.kept_from = (__u8)kept_from,
	};
	plan->word_count += kind == SOURCE_TIMED ? 3 : 1;
	return (int)plan->source_count++;
}

void plan_make(struct plan *plan, struct plan_map *map, const struct counter_set *set,
	       const int *kept_from, const struct plan *running, const struct plan_map *old,
	       bool reads_runqueue)
{
	*plan = (struct plan){ 0 };
	add_source(plan, running, SOURCE_COUNT, running->source_count ? 0 : NO_SOURCE);

	for (size_t i = 0; i < set->specs->count; i++) {
		enum source_kind kind;

		map->sources[i] = NO_SOURCE;
		map->layout.events[i].word = NO_WORD;
		if (set->fds[i] < 0 && !event_is_measured_wait(&set->specs->specs[i]))
			continue;
		kind = kind_of(set->specs, i, reads_runqueue);
		if (kind == SOURCE_COUNT &&
		    is_plain(&set->specs->specs[i], PERF_COUNT_SW_CPU_CLOCK))
			map->sources[i] = 0;
		else
			map->sources[i] = add_source(plan, running, kind,
						     kept_from[i] < 0 ? NO_SOURCE
								      : old->sources[kept_from[i]]);
		map->layout.events[i].word = plan->sources[map->sources[i]].word;
		map->layout.events[i].timed = kind == SOURCE_TIMED;
		if (kind == SOURCE_WAIT) {
			plan->sources[map->sources[i]].wait_kind = set->specs->specs[i].wait_kind;
			plan->measures_waits = true;
		}
	}
	map->layout.event_count = set->specs->count;
	map->layout.word_count = plan->word_count;
}

void plan_map_follow(struct plan_map *map, const int *kept_from, size_t event_count)
{
	const struct plan_map old = *map;

	for (size_t i = 0; i < event_count; i++) {
		map->sources[i] = kept_from[i] < 0 ? NO_SOURCE : old.sources[kept_from[i]];
		map->layout.events[i].word = NO_WORD;
		if (kept_from[i] >= 0)
			map->layout.events[i] = old.layout.events[kept_from[i]];
	}
	map->layout.event_count = event_count;
}
