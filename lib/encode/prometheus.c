/* SPDX-License-Identifier: MIT */
/*
 * The Prometheus text format. Only the counts of events end in _total under cgperf_system_,
 * cgperf_idle_, cgperf_unattributed_ and cgperf_cgroup_, so no key can take another metric's name.
 */
#include "common/escape.h"
#include "encode/document.h"
#include "encode/encode.h"

#define STEM_SIZE (EVENT_NAME_SIZE + 16)
#define NAME_SIZE (STEM_SIZE + 32)

static void write_family(struct text *text, const char *name, const char *type, const char *help)
{
	const char *parts[] = { "# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		text_string(text, parts[i]);
}

/* A family of one sample, up to its value. */
static void start_single(struct text *text, const char *name, const char *type, const char *help)
{
	write_family(text, name, type, help);
	text_string(text, name);
	text_string(text, " ");
}

static void write_gauge(struct text *text, const char *name, uint64_t value, unsigned decimals,
			const char *help)
{
	start_single(text, name, "gauge", help);
	text_decimal(text, value, decimals);
	text_string(text, "\n");
}

/* A sample up to the end of its first label. */
static inline void start_sample(struct text *text, const char *name, const char *label,
				const char *value)
{
	text_string(text, name);
	text_string(text, "{");
	text_string(text, label);
	text_string(text, "=");
	text_quoted(text, value);
}

static bool is_time(const struct event *event)
{
	return streq(event->unit, "ns");
}

static void write_total(struct text *text, const struct event *event, uint64_t total)
{
	if (event->scale == 1) {
		text_decimal(text, total, is_time(event) ? 9 : 0);
	} else {
		/* rate() needs every digit of a large total. Few events have a scale. */
		char digits[32];

		snprintf(digits, sizeof(digits), "%.17g",
			 (double)total * event->scale / (is_time(event) ? 1e9 : 1));
		text_string(text, digits);
	}
	text_string(text, "\n");
}

/* A key never has two `_` in a row, which keeps the time `x` apart from a key `x_seconds`. */
static void format_stem(const struct event_set *events, const struct event *event, char *stem)
{
	snprintf(stem, STEM_SIZE, "%s%s", event->key, is_time(event) ? "_seconds" : "");
	if (is_time(event) && event_set_find(events, stem) >= 0)
		snprintf(stem, STEM_SIZE, "%s__seconds", event->key);
}

static void write_event_family(struct text *text, const struct event_set *events, size_t index,
			       const char *owner, const char *whose, char name[NAME_SIZE])
{
	const struct event *event = &events->events[index];
	char stem[STEM_SIZE], unit[ESCAPED_SIZE(sizeof(event->unit))], help[NAME_SIZE + 256];

	format_stem(events, event, stem);
	snprintf(name, NAME_SIZE, "cgperf_%s_%s_total", owner, stem);
	escape_text(is_time(event) ? "seconds" : event->unit, unit);
	for (char *backslash = unit; (backslash = strchr(backslash, '\\'));)
		*backslash = '/';
	snprintf(help, sizeof(help), "The event %s, counted %s%s%s.", event->key, whose,
		 unit[0] ? ", in " : "", unit);
	write_family(text, name, "counter", help);
}

static void write_owner(struct text *text, const struct snapshot *snapshot, size_t event,
			const struct row *row, const char *owner, const char *whose)
{
	char name[NAME_SIZE];

	if (!snapshot_has_total(snapshot, row, event))
		return;
	write_event_family(text, snapshot->events, event, owner, whose, name);
	text_string(text, name);
	text_string(text, " ");
	write_total(text, &snapshot->events->events[event], row->total[event]);
}

static void write_event(struct text *text, const struct view *view, size_t event)
{
	const struct selection *selection = view->selection;
	const struct snapshot *snapshot = view->snapshot;
	char name[NAME_SIZE];

	write_owner(text, snapshot, event, &snapshot->system, "system", "system-wide");
	if (snapshot->tells_idle)
		write_owner(text, snapshot, event, &snapshot->idle, "idle", "on idle CPUs");
	write_owner(text, snapshot, event, &snapshot->unattributed, "unattributed",
		    "where no cgroup could be charged");
	if (selection->row_count == 0 || !snapshot_has_total(snapshot, selection->rows[0], event))
		return;
	write_event_family(text, snapshot->events, event, "cgroup",
			   "in a cgroup and its descendants", name);
	for (size_t i = 0; i < selection->row_count && !text->failure; i++) {
		const struct row *row = selection->rows[i];

		start_sample(text, name, "cgroup", row->place->path);
		text_string(text, "} ");
		write_total(text, &snapshot->events->events[event], row->total[event]);
	}
}

static void write_info(struct text *text, const struct selection *selection)
{
	write_family(text, "cgperf_cgroup_info", "gauge", "The labels that a cgroup's path gives.");
	for (size_t i = 0; i < selection->row_count && !text->failure; i++) {
		const struct labels *labels = place_labels(selection->rows[i]->place);

		if (!labels) {
			text_fail(text, -ENOMEM);
			return;
		}
		start_sample(text, "cgperf_cgroup_info", "cgroup", selection->rows[i]->place->path);
		for (size_t j = 0; j < labels->count; j++) {
			text_string(text, ",");
			text_string(text, labels->items[j].name);
			text_string(text, "=");
			text_quoted(text, labels->items[j].value);
		}
		text_string(text, "} 1\n");
	}
}

static void write_event_states(struct text *text, const struct view *view)
{
	const struct event_choice *choice = &view->selection->events;
	const struct event_state *states = view->snapshot->states;
	const struct event *events = view->snapshot->events->events;

	write_family(text, "cgperf_event_status", "gauge",
		     "1 for the status that the event had in the latest interval.");
	for (size_t i = 0; i < choice->count; i++) {
		start_sample(text, "cgperf_event_status", "event", events[choice->indices[i]].key);
		text_string(text, ",status=");
		text_quoted(text, event_status_name(states[choice->indices[i]].status));
		text_string(text, "} 1\n");
	}
	write_family(text, "cgperf_event_running_ratio", "gauge",
		     "The fraction of the latest interval in which the event was counting.");
	for (size_t i = 0; i < choice->count; i++) {
		size_t event = choice->indices[i];

		if (states[event].status == EVENT_UNSUPPORTED)
			continue;
		start_sample(text, "cgperf_event_running_ratio", "event", events[event].key);
		text_string(text, "} ");
		text_real(text, states[event].running);
		text_string(text, "\n");
	}
}

void encode_prometheus(struct text *text, const struct view *view)
{
	for (size_t i = 0; i < view->selection->events.count; i++)
		write_event(text, view, view->selection->events.indices[i]);
	write_info(text, view->selection);
	write_event_states(text, view);
	write_gauge(text, "cgperf_last_interval_timestamp_seconds",
		    view->snapshot->time_ns / NS_PER_MS, 3, "When the latest interval ended.");
}

static void write_statistic(struct text *text, const struct statistic *statistic)
{
	bool counter = statistic->kind == STATISTIC_COUNTER;
	size_t length = strlen(statistic->name);
	bool time = length > 3 && streq(statistic->name + length - 3, "_ns");
	char name[NAME_SIZE];

	if (counter && streq(statistic->name, "count"))
		snprintf(name, sizeof(name), "cgperf_%s_total", statistic->section);
	else
		snprintf(name, sizeof(name), "cgperf_%s_%.*s%s%s", statistic->section,
			 (int)(time ? length - 3 : length), statistic->name, time ? "_seconds" : "",
			 counter ? "_total" : "");
	start_single(text, name, counter ? "counter" : "gauge", statistic->help);
	text_decimal(text, statistic->value, time ? 9 : 0);
	text_string(text, "\n");
}

void encode_prometheus_status(struct text *text, const struct identity *identity,
			      const struct status *status)
{
	write_family(text, "cgperf_info", "gauge", "The daemon's version and engine.");
	start_sample(text, "cgperf_info", "version", PACKAGE_VERSION);
	text_string(text, ",engine=");
	text_quoted(text, status->engine);
	text_string(text, "} 1\n");
	write_gauge(text, "cgperf_interval_seconds", identity->interval_ns, 9,
		    "The configured length of an interval.");
	write_gauge(text, "cgperf_warnings", status->warning_count, 0,
		    "How many warnings /v1/status has.");
	for (size_t i = 0; i < status->stats.count; i++)
		write_statistic(text, &status->stats.items[i]);
}
