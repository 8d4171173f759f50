/* SPDX-License-Identifier: MIT */
#include "encode/document.h"

#include "common/escape.h"

json_t *document_text(const char *bytes)
{
	auto_free char *printable = malloc(ESCAPED_SIZE(strlen(bytes)));

	return printable ? json_stringn(printable, escape_text(bytes, printable)) : NULL;
}

const char *event_status_name(enum event_status status)
{
	static const char *const names[] = {
		[EVENT_EXACT] = "exact",	 [EVENT_SCALED] = "scaled",
		[EVENT_STARVED] = "starved",	 [EVENT_UNSUPPORTED] = "unsupported",
		[EVENT_UNCOUNTED] = "uncounted",
	};

	return names[status];
}

static json_t *describe_event(const struct event *event, const struct event_state *state)
{
	json_t *object = document_with(json_object(), "name", document_text(event->name));

	if (event->unit[0])
		object = document_with(object, "unit", document_text(event->unit));
	if (event->scale != 1)
		object = document_with(object, "scale", json_real(event->scale));
	if (event->system_only)
		object = document_with(object, "scope", json_string("system"));
	object = document_with(object, "status", json_string(event_status_name(state->status)));
	if (state->status == EVENT_SCALED)
		object = document_with(object, "running", json_real(state->running));
	if (state->status > EVENT_SCALED)
		object = document_with(object, "reason", document_text(state->reason));
	return object;
}

json_t *document_events(const struct event_set *events, const struct event_state *states,
			const struct event_choice *choice)
{
	json_t *object = json_object();

	for (size_t i = 0; i < (choice ? choice->count : events->count); i++) {
		size_t event = choice ? choice->indices[i] : i;

		object = document_with(object, events->events[event].key,
				       describe_event(&events->events[event], &states[event]));
	}
	return object;
}

static int append(const char *bytes, size_t length, void *text)
{
	text_bytes(text, bytes, length);
	return ((struct text *)text)->failure ? -1 : 0;
}

void document_write(struct text *text, json_t *value)
{
	if (!value || json_dump_callback(value, append, text, JSON_COMPACT) < 0)
		text_fail(text, -ENOMEM);
	json_decref(value);
}

void document_write_line(struct text *text, json_t *value)
{
	document_write(text, value);
	text_string(text, "\n");
}
