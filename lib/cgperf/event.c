/* SPDX-License-Identifier: MIT */
/* The `events` of a reply. */
#include "cgperf/reply.h"

static enum cgperf_event_status status_from(const char *word)
{
	static const char *const words[] = {
		[CGPERF_EXACT] = "exact",
		[CGPERF_SCALED] = "scaled",
		[CGPERF_STARVED] = "starved",
		[CGPERF_UNSUPPORTED] = "unsupported",
	};

	/* Programs index arrays by the enum, so it cannot grow. */
	if (streq(word, "uncounted"))
		return CGPERF_STARVED;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (streq(word, words[i]))
			return (enum cgperf_event_status)i;
	return CGPERF_UNKNOWN_STATUS;
}

static struct cgperf_event event_from(struct reply *reply, const struct node *object)
{
	const char *status_name = reply_string(reply, object, "status");
	enum cgperf_event_status status = status_from(status_name);

	return (struct cgperf_event){
		.key = reply_key(reply, object),
		.key_length = object->key_length,
		.name = reply_string(reply, object, "name"),
		.unit = reply_string(reply, object, "unit"),
		.reason = reply_string(reply, object, "reason"),
		.note = reply_string(reply, object, "note"),
		.status_name = status_name,
		.status = status,
		.scale = object_double(object, "scale", 1),
		.running = object_double(object, "running", status == CGPERF_EXACT),
		.system_only = node_is_text(node_get(object, "scope"), "system"),
	};
}

int events_read(struct reply *reply, const struct node *events, struct error *error)
{
	size_t count = node_count(events, NODE_OBJECT);

	if (count > REPLY_EVENTS_MAX)
		return error_set(error, -EBADMSG, "more than %d events", REPLY_EVENTS_MAX);
	reply->events = reply_alloc(reply, count, sizeof(*reply->events));
	if (!reply->events)
		return -ENOMEM;
	for_each_member(object, events)
		reply->events[reply->event_count++] = event_from(reply, object);
	return 0;
}

const struct cgperf_event *reply_event(const struct reply *reply, size_t index)
{
	return index < reply->event_count ? &reply->events[index] : NULL;
}

const struct cgperf_event *reply_find_event(const struct reply *reply, const char *key)
{
	/* Most callers have the key from the reply itself. */
	for (size_t i = 0; i < reply->event_count; i++)
		if (reply->events[i].key == key)
			return &reply->events[i];
	for (size_t i = 0; i < reply->event_count; i++)
		if (streq(reply->events[i].key, key))
			return &reply->events[i];
	return NULL;
}

const char *cgperf_event_key(const struct cgperf_event *event)
{
	return event->key;
}

const char *cgperf_event_name(const struct cgperf_event *event)
{
	return event->name;
}

const char *cgperf_event_unit(const struct cgperf_event *event)
{
	return event->unit;
}

const char *cgperf_event_reason(const struct cgperf_event *event)
{
	return event->reason;
}

const char *cgperf_event_note(const struct cgperf_event *event)
{
	return event->note;
}

double cgperf_event_scale(const struct cgperf_event *event)
{
	return event->scale;
}

double cgperf_event_running(const struct cgperf_event *event)
{
	return event->running;
}

enum cgperf_event_status cgperf_event_status(const struct cgperf_event *event)
{
	return event->status;
}

const char *cgperf_event_status_name(const struct cgperf_event *event)
{
	return event->status_name;
}

bool cgperf_event_system_only(const struct cgperf_event *event)
{
	return event->system_only;
}
