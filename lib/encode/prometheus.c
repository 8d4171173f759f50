/* SPDX-License-Identifier: MIT */
/*
 * The Prometheus text format. Only the counts of events end in _total under cgperf_system_,
 * cgperf_idle_, cgperf_unattributed_, cgperf_cgroup_ and cgperf_group_, so no key can take another
 * metric's name.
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

static void write_gauge(struct text *text, const char *name, uint64_t value, unsigned decimals,
			const char *help)
{
	write_family(text, name, "gauge", help);
	text_string(text, name);
	text_string(text, " ");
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

/* Those that are present, each with a comma after it. */
static void write_group_labels(struct text *text, const char *prefix, const struct group_by *by,
			       const struct row_group *group)
{
	const char *value = group->values;

	for (size_t i = 0; i < by->count; i++, value += strlen(value) + 1) {
		if (!*value)
			continue;
		text_string(text, prefix);
		text_string(text, by->names[i]);
		text_string(text, "=");
		text_quoted(text, value);
		text_string(text, ",");
	}
}

/* A sample of a row or a group, up to its value. */
static void start_row(struct text *text, const char *name, const struct group_by *by,
		      const struct row *row)
{
	if (!by) {
		start_sample(text, name, "cgroup", row->path->text);
		text_string(text, "} ");
	} else if (group_of_row(row)->values_size == by->count) {
		text_string(text, name);
		text_string(text, " ");
	} else {
		text_string(text, name);
		text_string(text, "{");
		write_group_labels(text, "", by, group_of_row(row));
		text_close(text, "} ");
	}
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
static void format_name(const struct event_set *events, const struct event *event,
			const char *owner, char name[NAME_SIZE])
{
	char stem[STEM_SIZE];

	snprintf(stem, STEM_SIZE, "%s%s", event->key, is_time(event) ? "_seconds" : "");
	if (is_time(event) && event_set_find(events, stem) >= 0)
		snprintf(stem, STEM_SIZE, "%s__seconds", event->key);
	snprintf(name, NAME_SIZE, "cgperf_%s_%s_total", owner, stem);
}

static void write_event_family(struct text *text, const struct event_set *events, size_t index,
			       const char *owner, const char *whose, char name[NAME_SIZE])
{
	const struct event *event = &events->events[index];
	char unit[ESCAPED_SIZE(sizeof(event->unit))], help[NAME_SIZE + 256];

	format_name(events, event, owner, name);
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

/* An event's samples that are no cgroup's. Returns whether the cgroups have samples too. */
static bool start_event(struct text *text, const struct view *view, size_t event)
{
	const struct snapshot *snapshot = view->snapshot;
	char name[NAME_SIZE];

	write_owner(text, snapshot, event, &snapshot->system, "system", "system-wide");
	if (snapshot->heading.tells_idle)
		write_owner(text, snapshot, event, &snapshot->idle, "idle", "on idle CPUs");
	write_owner(text, snapshot, event, &snapshot->unattributed, "unattributed",
		    "where no cgroup could be charged");
	if (view->selection->row_count == 0 || !snapshot_has_total(snapshot, snapshot->rows, event))
		return false;
	if (view->group_by)
		write_event_family(text, snapshot->events, event, "group",
				   "in the cgroups that have these labels", name);
	else
		write_event_family(text, snapshot->events, event, "cgroup",
				   "in a cgroup and its descendants", name);
	return true;
}

static void write_info(struct text *text, const struct row *row)
{
	const struct labels *labels = cgroup_path_labels(row->path);

	if (!labels) {
		text_fail(text, -ENOMEM);
		return;
	}
	start_sample(text, "cgperf_cgroup_info", "cgroup", row->path->text);
	for (size_t i = 0; i < labels->count; i++) {
		text_string(text, ",");
		text_string(text, labels->items[i].name);
		text_string(text, "=");
		text_quoted(text, labels->items[i].value);
	}
	text_string(text, "} 1\n");
}

/* A family has a sample for each row: one for each chosen event, and then one of the labels. */
static int write_rows(struct text *text, const struct view *view, size_t family, size_t *next,
		      int64_t *budget)
{
	const struct selection *selection = view->selection;
	const struct event_set *events = view->snapshot->events;
	bool is_info = family == selection->events.count;
	size_t event = is_info ? 0 : selection->events.indices[family];
	char name[NAME_SIZE];

	if (is_info && view->group_by)
		return 0;
	if (*next == 0 && is_info)
		write_family(text, "cgperf_cgroup_info", "gauge", "The labels of a cgroup.");
	else if (*next == 0 && !start_event(text, view, event))
		return 0;
	format_name(events, &events->events[event], view->group_by ? "group" : "cgroup", name);
	while (*next < selection->row_count && !text->failure) {
		const struct row *row = selection->rows[(*next)++];
		size_t length = text->length;

		if (is_info) {
			write_info(text, row);
		} else {
			start_row(text, name, view->group_by, row);
			write_total(text, &events->events[event], row->total[event]);
		}
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	return 0;
}

static const char *kind_of_holder(const struct pair *pair)
{
	if (pair->kind != HOLDER_CGROUP)
		return pair_holder_text(pair);
	return pair->holder.number == pair->waiter.number ? "self" : "neighbour";
}

/* A sample of a pair, up to the value of its last label. */
static void start_pair(struct text *text, const struct group_by *by, const struct pair *pair)
{
	if (!by) {
		start_sample(text, "cgperf_waiting_behind", "cgroup", pair->waiter.path->text);
		text_string(text, ",behind=");
		text_quoted(text, pair_holder_text(pair));
		text_string(text, ",kind=");
		return;
	}
	text_string(text, "cgperf_group_waiting_behind{");
	write_group_labels(text, "", by, pair->waiter.group);
	if (pair->kind == HOLDER_CGROUP)
		write_group_labels(text, "behind_", by, pair->holder.group);
	text_string(text, "kind=");
}

static int write_waits(struct text *text, const struct view *view, size_t *next, int64_t *budget)
{
	if (*next == 0 && view->group_by)
		write_family(text, "cgperf_group_waiting_behind", "gauge",
			     "Over the last minute, the mean number of a group's tasks that waited "
			     "for a CPU that another held.");
	else if (*next == 0)
		write_family(text, "cgperf_waiting_behind", "gauge",
			     "Over the last minute, the mean number of a cgroup's own tasks that "
			     "waited for a CPU that another held.");
	while (*next < view->waits->count && !text->failure) {
		const struct pair *pair = view->waits->pairs[(*next)++];
		size_t length = text->length;

		start_pair(text, view->group_by, pair);
		text_quoted(text, kind_of_holder(pair));
		text_string(text, "} ");
		text_real(text,
			  (double)pair->ns / (double)MAX(view->snapshot->heading.interval_ns, 1));
		text_string(text, "\n");
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	return 0;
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

int encode_prometheus(struct text *text, const struct view *view, size_t *done, int64_t *budget)
{
	size_t stride = view->selection->row_count + 1, row = *done % stride;
	size_t rows_end = (view->selection->events.count + 1) * stride,
	       pair = count_since(*done, rows_end);

	for (size_t family = *done / stride; family <= view->selection->events.count; family++) {
		if (write_rows(text, view, family, &row, budget) < 0) {
			*done = family * stride + row;
			return -EAGAIN;
		}
		row = 0;
	}
	if (view->waits && write_waits(text, view, &pair, budget) < 0) {
		*done = rows_end + pair;
		return -EAGAIN;
	}
	write_event_states(text, view);
	write_gauge(text, "cgperf_last_interval_timestamp_seconds",
		    view->snapshot->heading.time_ns / NS_PER_MS, 3,
		    "When the latest interval ended.");
	return 0;
}

/* The levels of one name follow each other, and are one family. */
static void write_statistic(struct text *text, const struct statistic *statistic,
			    const struct statistic *previous)
{
	bool counter = statistic->kind == STATISTIC_COUNTER;
	size_t length = strlen(statistic->name);
	bool time = length > 3 && streq(statistic->name + length - 3, "_ns");
	bool fraction = statistic->kind == STATISTIC_FRACTION;
	char name[NAME_SIZE];

	if (counter && streq(statistic->name, "count"))
		snprintf(name, sizeof(name), "cgperf_%s_total", statistic->section);
	else
		snprintf(name, sizeof(name), "cgperf_%s_%s%.*s%s%s", statistic->section,
			 statistic->level ? "level_" : "", (int)(time ? length - 3 : length),
			 statistic->name, time ? "_seconds" : "",
			 counter    ? "_total"
			 : fraction ? "_ratio"
				    : "");
	if (!statistic->level || !previous || !previous->level ||
	    !streq(previous->name, statistic->name))
		write_family(text, name, counter ? "counter" : "gauge", statistic->help);
	if (statistic->level)
		start_sample(text, name, "level", statistic->level);
	else
		text_string(text, name);
	text_string(text, statistic->level ? "} " : " ");
	text_decimal(text, statistic->value, time || fraction ? 9 : 0);
	text_string(text, "\n");
}

static void write_read_times(struct text *text, const struct status *status)
{
	write_family(text, "cgperf_event_read_seconds", "gauge",
		     "How long the hooks take to read the event's counter.");
	for (size_t i = 0; i < status->events->count; i++) {
		if (!status->read_ns[i])
			continue;
		start_sample(text, "cgperf_event_read_seconds", "event",
			     status->events->events[i].key);
		text_string(text, "} ");
		text_decimal(text, status->read_ns[i], 9);
		text_string(text, "\n");
	}
}

void encode_prometheus_status(struct text *text, const struct origin *origin,
			      const struct status *status)
{
	write_family(text, "cgperf_info", "gauge", "The daemon's version and engine.");
	start_sample(text, "cgperf_info", "version", PACKAGE_VERSION);
	text_string(text, ",engine=");
	text_quoted(text, status->engine);
	text_string(text, "} 1\n");
	write_gauge(text, "cgperf_interval_seconds", origin->interval_ns, 9,
		    "The configured length of an interval.");
	write_gauge(text, "cgperf_warnings", status->warning_count, 0,
		    "How many warnings /v1/status has.");
	for (size_t i = 0; i < status->stats.count; i++)
		write_statistic(text, &status->stats.items[i],
				i ? &status->stats.items[i - 1] : NULL);
	write_read_times(text, status);
}
