/* SPDX-License-Identifier: MIT */
#include "archive/settings.h"

#include <jansson.h>
#include <limits.h>

#include "common/escape.h"

/* A config is bytes, and JSON is UTF-8. */
static json_t *escaped(const char *bytes)
{
	auto_free char *text = malloc(ESCAPED_SIZE(strlen(bytes)));

	return text ? json_stringn(text, escape_name(bytes, text)) : NULL;
}

static json_t *write_events(const struct event_set *events)
{
	json_t *array = json_array();

	for (const struct event *event = events->events; event < events->events + events->count;
	     event++) {
		json_t *object =
			json_pack("{s:o, s:s, s:o, s:f, s:b, s:o}", "name", escaped(event->name),
				  "key", event->key, "unit", escaped(event->unit), "scale",
				  event->scale, "system_only", event->system_only, "unsupported",
				  escaped(event->unsupported));

		if (json_array_append_new(array, object) < 0) {
			json_decref(array);
			return NULL;
		}
	}
	return array;
}

char *archive_settings_write(const struct archive_settings *known,
			     const struct definition *definitions, size_t count)
{
	json_auto_t *root = json_pack(
		"{s:o, s:s, s:o, s:i, s:I, s:I, s:o, s:[], s:[]}", "host", escaped(known->host),
		"engine", known->engine, "cgroup_root", escaped(known->cgroup_root),
		"cgroup_version", (int)known->cgroup_version, "interval_ns",
		(json_int_t)known->interval_ns, "long_wait_ns", (json_int_t)known->long_wait_ns,
		"events", write_events(known->events), "labels", "metrics");

	for (size_t i = 0; root && i < count; i++)
		if (json_array_append_new(
			    json_object_get(root, definitions[i].is_metric ? "metrics" : "labels"),
			    json_pack("[o, o]", escaped(definitions[i].name),
				      escaped(definitions[i].text))) < 0)
			return NULL;
	return root ? json_dumps(root, JSON_COMPACT) : NULL;
}

/* The bytes that a string stands for. NULL if it is none, or is too long, or without memory. */
static char *unescaped(json_t *string, size_t most)
{
	auto_free char *bytes = json_is_string(string) ? strdup(json_string_value(string)) : NULL;

	return bytes && unescape_name(bytes) == 0 && strlen(bytes) <= most ? TAKE(bytes) : NULL;
}

static bool read_text(json_t *object, const char *key, char *text, size_t size)
{
	auto_free char *bytes = unescaped(json_object_get(object, key), size - 1);

	return bytes && stpcpy(text, bytes);
}

static bool read_events(json_t *array, struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++) {
		json_t *object = json_array_get(array, i);
		struct event *event = &events->events[i];

		event->scale = json_number_value(json_object_get(object, "scale"));
		event->system_only = json_is_true(json_object_get(object, "system_only"));
		if (!read_text(object, "name", event->name, sizeof(event->name)) ||
		    !read_text(object, "key", event->key, sizeof(event->key)) ||
		    !read_text(object, "unit", event->unit, sizeof(event->unit)) ||
		    !read_text(object, "unsupported", event->unsupported,
			       sizeof(event->unsupported)))
			return false;
	}
	return event_set_is_sound(events);
}

static int define(struct archive_settings *known, json_t *pairs, bool are_metrics,
		  struct error *error)
{
	json_t *pair;
	size_t i;

	json_array_foreach(pairs, i, pair) {
		auto_free char *name = unescaped(json_array_get(pair, 0), DEFINITION_BYTES_MAX);
		auto_free char *text = unescaped(json_array_get(pair, 1), DEFINITION_BYTES_MAX);
		int r;

		if (!name || !text)
			return error_set(error, -EINVAL, "a definition is not a name and a text");
		r = are_metrics
			    ? metric_set_define(known->metrics, name, text, "the archive", error)
			    : label_rules_define(known->rules, name, text, error);
		if (r < 0)
			return r;
	}
	return 0;
}

static uint64_t natural(json_t *object, const char *key)
{
	return (uint64_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

int archive_settings_read(const char *json, struct archive_settings *known, struct error *error)
{
	json_auto_t *root = strlen(json) <= SETTINGS_BYTES_MAX ? json_loads(json, 0, NULL) : NULL;
	json_t *events = json_object_get(root, "events");

	*known = (struct archive_settings){
		.host = unescaped(json_object_get(root, "host"), PATH_MAX),
		.engine = unescaped(json_object_get(root, "engine"), PATH_MAX),
		.cgroup_root = unescaped(json_object_get(root, "cgroup_root"), PATH_MAX),
		.cgroup_version = (unsigned)natural(root, "cgroup_version"),
		.interval_ns = natural(root, "interval_ns"),
		.long_wait_ns = natural(root, "long_wait_ns"),
		.events = event_set_new(MIN(json_array_size(events), EVENTS_MAX)),
		.rules = label_rules_new(),
		.metrics = metric_set_new(),
	};
	if (!known->events || !known->rules || !known->metrics)
		return error_no_memory(error);
	if (!known->host || !known->engine || !known->cgroup_root || !known->interval_ns ||
	    !read_events(events, known->events))
		return error_set(error, -EINVAL, "they are not the JSON that cgperf writes");
	return define(known, json_object_get(root, "labels"), false, error)
		       ?: define(known, json_object_get(root, "metrics"), true, error);
}

void archive_settings_clear_at(struct archive_settings *known)
{
	free(known->host);
	free(known->engine);
	free(known->cgroup_root);
	event_set_unref(known->events);
	label_rules_free(known->rules);
	metric_set_free(known->metrics);
	*known = (struct archive_settings){ 0 };
}
