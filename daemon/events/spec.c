/* SPDX-License-Identifier: MIT */
/* Splits a list into events and groups. name.c makes sense of each event. */
#include "events/spec.h"

#include "events/name.h"
#include "events/terms.h"
#include "events/topdown.h"
#include "events/waits.h"
#include "model/event-list.h"

#define QUOTED_MAX 60 /* of a text that is too long to repeat */

struct parser {
	const char *rest;
	const struct event_lookup *lookup;
	struct event_specs *specs;
	struct error *error;
};

/* Steps to the next event or brace, and returns its first character. */
static char peek(struct parser *parser)
{
	parser->rest += strspn(parser->rest, EVENT_SEPARATORS);
	return parser->rest[0];
}

static int take_word(struct parser *parser, char word[EVENT_NAME_SIZE])
{
	size_t length = event_list_name_length(parser->rest);

	if (length >= EVENT_NAME_SIZE)
		return error_set(parser->error, -EINVAL,
				 "event \"%.*s...\" is longer than %d bytes", QUOTED_MAX,
				 parser->rest, EVENT_NAME_SIZE - 1);
	for (size_t i = 0; i < length; i++) {
		unsigned char c = strchr(EVENT_SPACES, parser->rest[i]) ? ' ' : parser->rest[i];

		if (c < ' ' || c > '~')
			return error_set(
				parser->error, -EINVAL,
				"event \"%.*s\" has the byte %#04x; names are printable ASCII",
				(int)length, parser->rest, c);
		word[i] = (char)c;
	}
	word[length] = '\0';
	parser->rest += length;
	return 0;
}

/* Adds a spec that has only its name. */
static int take_event(struct parser *parser)
{
	struct event_specs *specs = parser->specs;
	size_t index = specs->count, waits = 0;

	for (size_t i = 0; i < index; i++)
		waits += specs->specs[i].is_wait;
	if (index == EVENTS_MAX + MIN(waits, WAIT_KINDS))
		return error_set(parser->error, -EINVAL,
				 "there are more than %d events, from \"%.*s\" on", EVENTS_MAX,
				 (int)MIN(event_list_name_length(parser->rest), QUOTED_MAX),
				 parser->rest);
	specs->count++;
	specs->specs[index].leader = index;
	return take_word(parser, specs->specs[index].event.name);
}

static int resolve_event(struct parser *parser, size_t index, const char *modifiers, bool leads)
{
	struct event_spec *specs = parser->specs->specs;
	const struct event *event = &specs[index].event;
	struct event_draft draft = event_draft_for(parser->lookup, &specs[index], parser->error);
	int r = event_name_resolve(&draft, modifiers, leads);

	if (r < 0) {
		error_prepend(parser->error, "event \"%s\": ", event->name);
		return r;
	}
	for (size_t i = 0; i < index; i++)
		if (!specs[i].is_wait && !specs[index].is_wait &&
		    streq(specs[i].event.key, event->key))
			return error_set(parser->error, -EINVAL,
					 "events \"%s\" and \"%s\" both have the key %s; drop one, "
					 "or give it a name= term",
					 specs[i].event.name, event->name, event->key);
	return 0;
}

static int parse_event(struct parser *parser)
{
	int r = take_event(parser);

	return r < 0 ? r : resolve_event(parser, parser->specs->count - 1, "", true);
}

/* Takes "{a,b}" and any modifiers after it. */
static int take_group(struct parser *parser, char suffix[EVENT_NAME_SIZE])
{
	const char *start = parser->rest++;
	int r = 0;

	if (peek(parser) == '}')
		return error_set(parser->error, -EINVAL, "the group \"{}\" is empty");
	while (r >= 0 && peek(parser) != '}') {
		if (peek(parser) == '{' || peek(parser) == '\0')
			return error_set(parser->error, -EINVAL, "the group \"%.*s\" %s",
					 (int)MIN(parser->rest - start, QUOTED_MAX), start,
					 peek(parser) ? "has a group in it"
						      : "has no closing \"}\"");
		r = take_event(parser);
	}
	if (r < 0)
		return r;
	parser->rest++;
	r = take_word(parser, suffix);
	if (r < 0 || !suffix[0])
		return r;
	if (suffix[0] != ':')
		return error_set(parser->error, -EINVAL,
				 "\"%s\" follows a group with no \",\" or \":\" between", suffix);
	return event_modifiers_check(suffix + 1, parser->error);
}

/* The boxes of an uncore event are opened one by one, so a group of those is dissolved. */
static int join_group(struct parser *parser, size_t first, const char *text)
{
	struct event_spec *specs = parser->specs->specs;
	const char *uncore = NULL, *owned = NULL;

	for (size_t i = first; i < parser->specs->count; i++) {
		if (specs[i].is_wait)
			return error_set(
				parser->error, -EINVAL,
				"event \"%s\" is no perf event, so it cannot be in a group",
				specs[i].event.name);
		if (specs[i].event.system_only)
			uncore = specs[i].event.name;
		else if (!specs[i].event.unsupported[0])
			owned = specs[i].event.name;
	}
	if (uncore && owned)
		return error_set(
			parser->error, -EINVAL,
			"event \"%s\" belongs to no CPU, so it cannot be grouped with \"%s\"",
			uncore, owned);
	for (size_t i = first; !uncore && i < parser->specs->count; i++) {
		specs[i].leader = first;
		specs[i].group = strndup(text, (size_t)(parser->rest - text));
		if (!specs[i].group)
			return error_no_memory(parser->error);
	}
	return 0;
}

static int parse_group(struct parser *parser)
{
	const char *text = parser->rest;
	size_t first = parser->specs->count;
	char suffix[EVENT_NAME_SIZE] = "";
	int r = take_group(parser, suffix);

	for (size_t i = first; r >= 0 && i < parser->specs->count; i++)
		r = resolve_event(parser, i, suffix[0] ? suffix + 1 : "", i == first);
	return r < 0 ? r : join_group(parser, first, text);
}

int event_specs_parse_on(const char *text, const struct event_lookup *lookup,
			 struct event_specs **specs, struct error *error)
{
	CLEANUP(event_specs_free) struct event_specs *parsed = calloc(1, sizeof(*parsed));
	struct parser parser = { text, lookup, parsed, error };
	int r;

	if (!parsed)
		return error_no_memory(error);
	if (!peek(&parser))
		return error_set(error, -EINVAL, "the list of events is empty");
	while (peek(&parser)) {
		if (peek(&parser) == '}')
			return error_set(error, -EINVAL, "a \"}\" closes no group of events");
		r = peek(&parser) == '{' ? parse_group(&parser) : parse_event(&parser);
		if (r < 0)
			return r;
	}
	wait_events_give_way(parsed);
	r = topdown_arrange(parsed, lookup, error);
	if (r < 0)
		return r;
	*specs = TAKE(parsed);
	return 0;
}

int event_specs_parse(const char *text, const struct event_sources *sources,
		      struct event_specs **specs, struct error *error)
{
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;
	int r = event_lookup_new(sources, &lookup, error);

	return r < 0 ? r : event_specs_parse_on(text, lookup, specs, error);
}

void event_specs_set_wait_lack(struct event_specs *specs, const char *lack)
{
	for (size_t i = 0; i < specs->count; i++)
		if (specs->specs[i].is_wait)
			snprintf(specs->specs[i].event.unsupported, EVENT_REASON_SIZE, "%s",
				 lack ?: "");
}

void event_specs_free(struct event_specs *specs)
{
	if (!specs)
		return;
	for (size_t i = 0; i < specs->count; i++) {
		free(specs->specs[i].group);
		free(specs->specs[i].parts);
	}
	free(specs);
}
