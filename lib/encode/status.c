/* SPDX-License-Identifier: MIT */
/* The small JSON replies: status, health and errors. */
#include "encode/document.h"
#include "encode/encode.h"

static json_t *with_note(json_t *events, const struct event *event)
{
	json_t *object = json_object_get(events, event->key);

	if (!event->note[0] || event->unsupported[0])
		return events;
	object = document_with(json_incref(object), "note", document_text(event->note));
	return document_with(events, event->key, object);
}

/* An event that no interval has had yet has lost no time so far. */
static json_t *describe_events(const struct event_set *events, const struct snapshot *latest)
{
	static const struct amount unspoilt = { .enabled_ns = 1, .running_ns = 1 };
	struct event_state states[EVENTS_MAX];
	json_t *object;

	for (size_t i = 0; i < events->count; i++) {
		int index =
			latest ? event_set_find_name(latest->events, events->events[i].name) : -1;

		states[i] = index >= 0 ? latest->states[index]
				       : event_state_from(&events->events[i], &unspoilt);
	}
	object = document_events(events, states, NULL);
	for (size_t i = 0; object && i < events->count; i++)
		object = with_note(object, &events->events[i]);
	return object;
}

static json_t *describe_warnings(const struct status *status)
{
	json_t *array = json_array();

	for (size_t i = 0; i < status->warning_count; i++)
		array = document_append(array, document_text(status->warnings[i]));
	return array;
}

static json_t *with_statistic(json_t *object, const struct statistic *statistic)
{
	json_t *section = json_incref(json_object_get(object, statistic->section)) ?: json_object();
	json_t *value = statistic->kind == STATISTIC_FRACTION
				? json_real((double)statistic->value / 1e9)
				: json_integer((json_int_t)MIN(statistic->value, COUNT_MAX));
	char key[64];

	snprintf(key, sizeof(key), "%s%s%s", statistic->level ?: "", statistic->level ? "_" : "",
		 statistic->name);
	return document_with(object, statistic->section, document_with(section, key, value));
}

static json_t *with_read_times(json_t *object, const struct status *status)
{
	json_t *times = json_object();

	for (size_t i = 0; i < status->events->count; i++)
		if (status->read_ns[i])
			times = document_with(times, status->events->events[i].key,
					      json_integer(status->read_ns[i]));
	return document_with(object, "read_ns", times);
}

void encode_status(struct text *text, const struct origin *origin, const struct status *status,
		   const struct snapshot *latest)
{
	json_t *object = document_with(json_object(), "version", json_string(PACKAGE_VERSION));

	object = document_with(object, "host", document_text(origin->host));
	object = document_with(object, "instance", document_text(origin->instance));
	object = document_with(object, "engine", document_text(status->engine));
	object = document_with(object, "engine_reason", document_text(status->engine_reason));
	object = document_with(object, "cgroup_root", document_text(status->cgroup_root));
	object = document_with(object, "cgroup_version", json_integer(status->cgroup_version));
	object =
		document_with(object, "interval_ns", json_integer((json_int_t)origin->interval_ns));
	object = document_with(object, "history_limit", json_string(status->history_limit));
	if (status->archive_directory)
		object = document_with(object, "archive_directory",
				       document_text(status->archive_directory));
	object = document_with(
		object, "seq",
		json_integer((json_int_t)(latest ? latest->heading.seq : status->seq)));
	object = document_with(object, "events", describe_events(status->events, latest));
	object = document_with(object, "warnings", describe_warnings(status));
	for (size_t i = 0; i < status->stats.count; i++)
		object = with_statistic(object, &status->stats.items[i]);
	document_write_line(text, with_read_times(object, status));
}

void encode_health(struct text *text, uint64_t seq, uint64_t age_ns)
{
	document_write_line(text, json_pack("{s:s, s:I, s:I}", "status", "ok", "seq",
					    (json_int_t)seq, "age_ns", (json_int_t)age_ns));
}

void encode_error(struct text *text, const char *message)
{
	document_write_line(text, document_with(json_object(), "error", document_text(message)));
}
