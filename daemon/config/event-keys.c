/* SPDX-License-Identifier: MIT */
#include "config/event-keys.h"

#include "events/listing.h"
#include "events/tracepoint.h"
#include "model/event-list.h"

struct key_search {
	char key[EVENT_NAME_SIZE];
	char name[2 * EVENT_NAME_SIZE]; /* empty until one fits */
};

/* Returns whether `name` has that very key. With modifiers it is only the best so far. */
static bool try_name(struct key_search *search, const char *name)
{
	char key[EVENT_NAME_SIZE], *guest;
	const char *rest;

	event_key_from_name(name, key);
	rest = skip_prefix(search->key, key);
	if (!rest || (*rest && (*rest != '_' || rest[1 + strspn(rest + 1, "ukhg")])))
		return false;
	snprintf(search->name, sizeof(search->name), "%s%s%s", name, *rest ? ":" : "",
		 *rest ? rest + 1 : "");
	guest = strchr(search->name + strlen(name), 'g');
	if (guest)
		*guest = 'G';
	return !*rest;
}

static int try_event(void *search, const struct listed_event *event)
{
	bool found = try_name(search, event->name) || try_name(search, event->alias ?: event->name);

	return found ? -EALREADY : 0;
}

static void spell_out(const struct event_lookup *lookup, const char *item, size_t length, FILE *out)
{
	struct key_search search = { 0 };
	char typed[EVENT_NAME_SIZE], tracefs[PATH_MAX];

	snprintf(typed, sizeof(typed), "%.*s", (int)length, item);
	event_key_from_name(typed, search.key);
	if (strchr(typed, '_') && streq(typed, search.key)) {
		bool traces = tracefs_find(lookup->sources.sysfs, tracefs, NULL) == 0;

		event_listing_each(lookup, traces ? tracefs : NULL, try_event, &search, NULL);
	}
	if (*search.name)
		fputs(search.name, out);
	else
		fwrite(item, length, 1, out);
}

int event_keys_spell_out(const char *list, const struct event_sources *sources, char **spelt,
			 struct error *error)
{
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;
	auto_free char *text = NULL;
	size_t size;
	FILE *out;
	int r = event_lookup_new(sources, &lookup, error);

	if (r < 0)
		return r;
	out = open_memstream(&text, &size);
	if (!out)
		return error_no_memory(error);
	for (size_t length; (length = event_list_next(&list)); list += length) {
		fputs(ftell(out) > 0 ? "," : "", out);
		spell_out(lookup, list, length, out);
	}
	if (fclose(out) != 0)
		return error_no_memory(error);
	*spelt = TAKE(text);
	return 0;
}
