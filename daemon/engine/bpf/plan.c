/* SPDX-License-Identifier: MIT */
#include "engine/bpf/plan.h"

bool plan_takes_from_runqueue(const struct event_spec *spec)
{
	return !spec->group && event_is_plain(spec, PERF_COUNT_SW_CONTEXT_SWITCHES);
}

/* The clocks are the only software events that are worked out when they are read. */
static bool is_clock(const struct event_spec *spec)
{
	const struct perf_event_attr *attr = &spec->parts[0].attr;

	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_hardware(const struct event_spec *spec)
{
	return !spec->software && !spec->is_wait;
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
	if (event_is_plain(spec, PERF_COUNT_SW_CONTEXT_SWITCHES))
		return SOURCE_SWITCHES;
	if (event_is_plain(spec, PERF_COUNT_SW_CGROUP_SWITCHES))
		return SOURCE_CGROUP_SWITCHES;
	if (event_is_plain(spec, PERF_COUNT_SW_CPU_MIGRATIONS))
		return SOURCE_MIGRATIONS;
	return is_clock(spec) ? SOURCE_COUNT : SOURCE_STORED;
}

static enum tally tally_of(enum source_kind kind, const struct event_spec *spec)
{
	if (kind == SOURCE_SWITCHES || kind == SOURCE_RUNQUEUE)
		return TALLY_SWITCHES;
	if (kind == SOURCE_WAIT)
		return TALLY_WAITS + spec->wait_kind;
	return kind == SOURCE_MIGRATIONS ? TALLY_MIGRATIONS : NO_TALLY;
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
		.tally = NO_TALLY,
		.sample_word = SPARE_WORD,
		.handle = (__u8)handle,
		.kept_from = (__u8)kept_from,
	};
	plan->word_count += kind == SOURCE_TIMED ? 3 : 1;
	return (int)plan->source_count++;
}

/* What plan_make() is given. */
struct planning {
	struct plan *plan;
	struct plan_map *map;
	const struct counter_set *set;
	const int *kept_from;
	const struct plan *running;
	const struct plan_map *old;
	bool reads_runqueue;
};

static void add_event(const struct planning *planning, size_t event)
{
	const struct event_spec *spec = &planning->set->specs->specs[event];
	enum source_kind kind = kind_of(planning->set->specs, event, planning->reads_runqueue);
	int kept_from = planning->kept_from[event], source = 0;
	struct plan *plan = planning->plan;
	struct plan_map *map = planning->map;

	if (kind != SOURCE_COUNT || !event_is_plain(spec, PERF_COUNT_SW_CPU_CLOCK))
		source = add_source(plan, planning->running, kind,
				    kept_from < 0 ? NO_SOURCE : planning->old->sources[kept_from]);
	map->sources[event] = source;
	map->layout.events[event].word = plan->sources[source].word;
	map->layout.events[event].timed = kind == SOURCE_TIMED;
	map->layout.events[event].rationed = is_hardware(spec);
	map->layout.events[event].sample_word = NO_WORD;
	plan->sources[source].tally = tally_of(kind, spec);
	plan->measures_waits |= kind == SOURCE_WAIT;
}

static void add_sample(struct plan *plan, struct plan_map *map, size_t event)
{
	plan->sources[map->sources[event]].sample_word = (__u8)plan->word_count;
	map->layout.events[event].sample_word = plan->word_count;
	plan->word_count += 2;
}

void plan_make(struct plan *plan, struct plan_map *map, const struct counter_set *set,
	       const int *kept_from, const struct plan *running, const struct plan_map *old,
	       bool reads_runqueue)
{
	const struct planning planning = {
		plan, map, set, kept_from, running, old, reads_runqueue
	};
	const struct event_spec *specs = set->specs->specs;
	bool has_hardware = false;

	*plan = (struct plan){ 0 };
	add_source(plan, running, SOURCE_COUNT, running->source_count ? 0 : NO_SOURCE);
	for (size_t i = 0; i < set->specs->count; i++) {
		map->sources[i] = NO_SOURCE;
		map->layout.events[i].word = NO_WORD;
		if (set->fds[i] >= 0 && is_hardware(&specs[i]))
			has_hardware = true;
		else if (set->fds[i] >= 0 || event_is_measured_wait(&specs[i]))
			add_event(&planning, i);
	}
	plan->unread_word = has_hardware ? (__u8)plan->word_count++ : SPARE_WORD;
	plan->cheap_sources = (__u8)plan->source_count;
	plan->cheap_words = (__u8)plan->word_count;
	for (size_t i = 0; i < set->specs->count; i++)
		if (set->fds[i] >= 0 && is_hardware(&specs[i]))
			add_event(&planning, i);
	plan->exact_words = (__u8)plan->word_count;
	for (size_t i = 0; i < set->specs->count && plan->word_count + 2 <= WORDS_MAX; i++)
		if (set->fds[i] >= 0 && is_hardware(&specs[i]))
			add_sample(plan, map, i);

	map->layout.event_count = set->specs->count;
	map->layout.word_count = plan->word_count;
	map->layout.unread_word = plan->unread_word;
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
