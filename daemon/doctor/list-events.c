/* SPDX-License-Identifier: MIT */
#include "doctor/list-events.h"

#include <jansson.h>

#include "base/log.h"
#include "common/escape.h"
#include "config/resolve.h"
#include "counters/probe.h"
#include "events/listing.h"
#include "events/tracepoint.h"

#define NAME_WIDTH 47

struct listing {
	const struct event_lookup *lookup;
	struct cpu_list cpus;
	bool denied; /* some event could not be tried */
	json_t *events, *notes;
};

/* NULL for none, which "s*" leaves out of an object. */
static const char *nonempty(const char *text)
{
	return text[0] ? text : NULL;
}

static json_t *describe(const struct listed_event *entry, bool tried)
{
	const struct event *event = entry->spec ? &entry->spec->event : NULL;
	char key[EVENT_NAME_SIZE];
	json_t *object;

	event_key_from_name(entry->name, key);
	object = json_pack("{ss ss ss sb ss* ss* ss* so*}", "name", entry->name, "key", key, "kind",
			   entry->kind, "tried", tried, "alias", entry->alias, "unit",
			   event ? nonempty(event->unit) : NULL, "scope",
			   entry->system_only ? "system" : NULL, "description",
			   json_string(entry->description));
	if (object && event && event->scale != 1 &&
	    json_object_set_new(object, "scale", json_real(event->scale)) < 0) {
		json_decref(object);
		return NULL;
	}
	return object;
}

/* A tracepoint is not tried: closing one waits for an RCU grace period. A wait has no counter. */
static int add_entry(void *userdata, const struct listed_event *entry)
{
	struct listing *listing = userdata;
	bool on_cores = streq(entry->kind, "hardware") || streq(entry->kind, "cache");
	bool to_try = entry->spec && !entry->spec->is_wait;
	int r = to_try ? probe_event(entry->spec, &listing->cpus) : 0;
	bool denied = r == -EACCES || r == -EPERM;

	if (r < 0 && (!denied || (on_cores && listing->lookup->pmus->core_count == 0)))
		return 0;
	listing->denied |= denied;
	if (json_array_append_new(listing->events, describe(entry, to_try && !denied)) < 0)
		return -ENOMEM;
	return 0;
}

static int add_note(struct listing *listing, const char *what, const char *why)
{
	return json_array_append_new(listing->notes, json_sprintf("%s: %s", what, why)) < 0
		       ? -ENOMEM
		       : 0;
}

static int fill(struct listing *listing, struct error *error)
{
	const struct event_lookup *lookup = listing->lookup;
	char tracefs[PATH_MAX];
	struct error why;
	bool traces = tracefs_find(lookup->sources.sysfs, tracefs, &why) == 0;
	int r = event_listing_each(lookup, traces ? tracefs : NULL, add_entry, listing, error);

	if (r >= 0 && lookup->pmus->core_count == 0)
		r = add_note(listing, NO_HARDWARE_PMU,
			     "cycles, instructions and the like cannot be counted here");
	else if (r >= 0 && !event_lookup_has_table(lookup))
		r = add_note(listing, "the names in perf's tables are left out",
			     "there are none for this CPU (" TABLES_CURE ")");
	if (r >= 0 && !traces)
		r = add_note(listing, "tracepoints are left out", why.text);
	if (r >= 0 && listing->denied)
		r = add_note(listing, "the events were not tried, and some may not work",
			     "permission denied (run as root)");
	return r;
}

static const char *field(const json_t *event, const char *key)
{
	return json_string_value(json_object_get(event, key));
}

/* The first line of a text that may come from a table. Returns how many bytes that took. */
static int print_escaped(const char *before, const char *text)
{
	char line[4096], escaped[ESCAPED_SIZE(sizeof(line))];

	snprintf(line, sizeof(line), "%.*s", (int)strcspn(text, "\n"), text);
	escape_text(line, escaped);
	return printf("%s%s", before, escaped);
}

static void print_event(const json_t *event)
{
	const char *description = field(event, "description");
	int width = print_escaped("", field(event, "name"));

	printf("%*s %s", MAX(NAME_WIDTH - width, 0), "", field(event, "kind"));
	if (field(event, "alias"))
		printf(", or %s", field(event, "alias"));
	if (field(event, "unit"))
		print_escaped(", in ", field(event, "unit"));
	if (field(event, "scope"))
		printf(", for the system only");
	if (description)
		print_escaped(": ", description);
	putchar('\n');
}

static void print_text(const struct listing *listing)
{
	const json_t *item;
	size_t i;

	json_array_foreach(listing->events, i, item)
		print_event(item);
	json_array_foreach(listing->notes, i, item)
		printf("%sNote: %s\n", i == 0 ? "\n" : "", json_string_value(item));
}

static int print_list(const struct config *config, struct error *error)
{
	const struct event_sources sources = { "/sys", config_event_tables(config) };
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;
	struct error why = { "" };
	json_auto_t *document = json_pack("{s[] s[]}", "events", "notes");
	struct listing listing = { .events = json_object_get(document, "events"),
				   .notes = json_object_get(document, "notes") };
	int r = document ? probe_cpus(config->cpus, &listing.cpus, error) : error_no_memory(error);

	if (r >= 0)
		r = config_resolve_event_tables(config, error);
	if (r >= 0)
		r = event_lookup_new(&sources, &lookup, error);
	if (r < 0)
		return r;
	listing.lookup = lookup;
	r = fill(&listing, &why);
	if (r < 0)
		return error_set(error, r, "cannot list the events: %s",
				 why.text[0] ? why.text : strerror(-r));
	if (!config->json)
		print_text(&listing);
	else if (json_dumpf(document, stdout, JSON_COMPACT) < 0 || putchar('\n') < 0)
		return error_set(error, -EIO, "cannot write the list: %m");
	return fflush(stdout) || ferror(stdout)
		       ? error_set(error, -EIO, "cannot write the list: %m")
		       : 0;
}

int list_events(const struct config *config)
{
	struct error error;
	int r = print_list(config, &error);

	if (r >= 0)
		return EXIT_SUCCESS;
	log_error("%s", error.text);
	return r == -EINVAL ? 2 : EXIT_FAILURE;
}
