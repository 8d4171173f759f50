/* SPDX-License-Identifier: MIT */
#include "run/event-choice.h"

#include "model/event-list.h"
#include "model/waits.h"

#define QUOTED_MAX 80

static const char *const waits[] = { CPU_WAIT_EVENT, THROTTLED_EVENT, BLOCKED_EVENT };

/* One event or group of the list. */
struct item {
	const char *text;
	size_t length;
};

static bool item_is(struct item item, const char *text)
{
	return strlen(text) == item.length && strncmp(item.text, text, item.length) == 0;
}

/* Start with an empty item at the head of the list. The times that perf lists are always given. */
static bool next_item(struct item *item)
{
	do {
		item->text += item->length;
		item->length = event_list_next(&item->text);
	} while (item_is(*item, "duration_time") || item_is(*item, "user_time") ||
		 item_is(*item, "system_time"));
	return item->length > 0;
}

/* Keys have no case, but :H is the host and :h the hypervisor. */
static bool differ_in_modifiers(const char *name, const char *other)
{
	const char *colon = strrchr(name, ':');

	return colon && strcasecmp(name, other) == 0 && strpbrk(colon, "hH") &&
	       !streq(colon, other + (colon - name));
}

static bool item_names(struct item item, const struct cgperf_event *event)
{
	char name[EVENT_NAME_SIZE], key[EVENT_NAME_SIZE];

	if (item.length >= sizeof(name) || *item.text == '{')
		return false;
	snprintf(name, sizeof(name), "%.*s", (int)item.length, item.text);
	event_key_from_name(name, key);
	return streq(name, cgperf_event_name(event)) ||
	       (streq(key, cgperf_event_key(event)) &&
		!differ_in_modifiers(name, cgperf_event_name(event)));
}

static const struct cgperf_event *find_event(struct item item, const struct cgperf_status *status)
{
	const struct cgperf_event *event = NULL;

	for (size_t i = 0; status && (event = cgperf_status_event(status, i)); i++)
		if (item_names(item, event))
			break;
	return event;
}

static void add_once(struct run_events *events, const struct cgperf_event *event)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i] == event)
			return;
	if (events->count < EVENTS_MAX)
		events->items[events->count++] = event;
}

int run_events_find(const char *typed, const struct cgperf_status *status,
		    struct run_events *events, struct error *error)
{
	struct run_events found = { 0 };

	if (!typed)
		run_events_take(NULL, status, &found);
	for (struct item item = { typed ?: "", 0 }; next_item(&item);) {
		const struct cgperf_event *event = find_event(item, status);

		if (!event)
			return error_set(error, -ENOENT, "the running cgperfd does not count %.*s",
					 (int)MIN(item.length, QUOTED_MAX), item.text);
		add_once(&found, event);
	}
	*events = found;
	return 0;
}

static bool is_repeat(struct item item, const char *typed)
{
	for (struct item earlier = { typed, 0 }; next_item(&earlier) && earlier.text < item.text;)
		if (earlier.length == item.length && !strncmp(earlier.text, item.text, item.length))
			return true;
	return false;
}

static void write_events(const char *typed, const struct cgperf_status *running, FILE *out)
{
	const struct cgperf_event *event;
	size_t written = 0;

	for (size_t i = 0; !typed && (event = cgperf_status_event(running, i)); i++)
		if (cgperf_event_status(event) != CGPERF_UNSUPPORTED)
			fprintf(out, ",%s", cgperf_event_name(event));
	/* One more than fits is enough for the daemon to refuse the list. */
	for (struct item item = { typed ?: "", 0 }; written <= EVENTS_MAX && next_item(&item);) {
		if (is_repeat(item, typed))
			continue;
		written++;
		event = find_event(item, running);
		if (event)
			fprintf(out, ",%s", cgperf_event_name(event));
		else
			fprintf(out, ",%.*s", (int)item.length, item.text);
	}
}

/* The waits come first, where a slash or brace that was left open cannot take them in. */
int run_events_ask(const char *typed, const struct cgperf_status *running, char **list)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *out;

	if (!typed && !running)
		return 0;
	out = open_memstream(&text, &size);
	if (!out)
		return -ENOMEM;
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
		fprintf(out, "%s%s", i ? "," : "", waits[i]);
	write_events(typed, running, out);
	if (fclose(out) != 0)
		return -ENOMEM;
	*list = TAKE(text);
	return 0;
}

static bool is_wait(const struct cgperf_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
		if (streq(cgperf_event_name(event), waits[i]))
			return true;
	return false;
}

void run_events_take(const char *typed, const struct cgperf_status *status,
		     struct run_events *events)
{
	const struct cgperf_event *event;

	for (size_t i = 0; (event = cgperf_status_event(status, i)); i++)
		if (!typed || !is_wait(event))
			add_once(events, event);
	for (struct item item = { typed ?: "", 0 }; next_item(&item);)
		if ((event = find_event(item, status)))
			add_once(events, event);
}
