/* SPDX-License-Identifier: MIT */
#include "model/event.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

struct event_set *event_set_new(size_t count)
{
	struct event_set *set = calloc(1, sizeof(*set) + count * sizeof(set->events[0]));

	if (!set)
		return NULL;
	set->references = 1;
	set->count = count;
	return set;
}

struct event_set *event_set_ref(struct event_set *set)
{
	set->references++;
	return set;
}

void event_set_unref(struct event_set *set)
{
	if (set && --set->references == 0)
		free(set);
}

bool event_set_is_sound(const struct event_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct event *event = &set->events[i];
		char key[EVENT_NAME_SIZE];

		event_key_from_name(event->key, key);
		if (!key[0] || !streq(key, event->key) || !isfinite(event->scale) ||
		    event_set_find_name(set, event->name) != (int)i)
			return false;
	}
	return set->count > 0;
}

static bool event_equals(const struct event *a, const struct event *b)
{
	return streq(a->name, b->name) && streq(a->key, b->key) && streq(a->unit, b->unit) &&
	       a->scale == b->scale && a->system_only == b->system_only &&
	       streq(a->unsupported, b->unsupported);
}

bool event_set_equals(const struct event_set *a, const struct event_set *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (!event_equals(&a->events[i], &b->events[i]))
			return false;
	return a->count == b->count;
}

int event_set_find(const struct event_set *set, const char *key)
{
	for (size_t i = 0; i < set->count; i++)
		if (streq(set->events[i].key, key))
			return (int)i;
	return -ENOENT;
}

int event_set_find_name(const struct event_set *set, const char *name)
{
	for (size_t i = 0; set && i < set->count; i++)
		if (streq(set->events[i].name, name))
			return (int)i;
	return -ENOENT;
}

void event_key_from_name(const char *name, char key[EVENT_NAME_SIZE])
{
	size_t length = 0;

	for (; *name && length < EVENT_NAME_SIZE - 1; name++) {
		if (isalnum((unsigned char)*name))
			key[length++] = (char)tolower((unsigned char)*name);
		else if (length > 0 && key[length - 1] != '_')
			key[length++] = '_';
	}
	if (length > 0 && key[length - 1] == '_')
		length--;
	key[length] = '\0';
}
