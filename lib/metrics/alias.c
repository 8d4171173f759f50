/* SPDX-License-Identifier: MIT */
#include "metrics/alias.h"

/* The modifiers that change what is counted. The others say how to schedule or to sample. */
static const char filters[] = "ukhGHI";
#define ALL_LEVELS 07U /* u, k and h */

static const struct {
	const char *alias, *key;
} aliases[] = {
	{ "cpu_cycles", "cycles" },
	{ "task_clock", "cpu_clock" },
};

/* An event's name taken apart: PMU/BASE/MODIFIERS or BASE:MODIFIERS. */
struct identity {
	char pmu[EVENT_NAME_SIZE]; /* empty for the CPU's own */
	char base[EVENT_NAME_SIZE];
	unsigned filter; /* bits by position in `filters`; 0 if everything is counted */
};

static unsigned filter_from_modifiers(const char *modifiers)
{
	unsigned filter = 0;

	for (unsigned i = 0; filters[i]; i++)
		if (strchr(modifiers, filters[i]))
			filter |= 1U << i;
	return (filter & ALL_LEVELS) == ALL_LEVELS ? filter & ~ALL_LEVELS : filter;
}

static const char *canonical(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (streq(key, aliases[i].alias))
			return aliases[i].key;
	return key;
}

static void identify(const struct event *event, struct identity *identity)
{
	char name[EVENT_NAME_SIZE], *base = name, *modifiers;

	memcpy(name, event->name, sizeof(name));
	*identity = (struct identity){ 0 };
	if (strchr(name, '/')) {
		char *pmu = strsep(&base, "/");

		if (!streq(pmu, "cpu"))
			event_key_from_name(pmu, identity->pmu);
		modifiers = strrchr(base, '/');
	} else {
		modifiers = strchr(name, ':');
	}
	if (modifiers) {
		*modifiers++ = '\0';
		if (modifiers[strspn(modifiers, "ukhGHIpPSDWeb:")])
			base = NULL; /* a tracepoint, or a vendor's unit mask */
		else
			identity->filter = filter_from_modifiers(modifiers);
	}
	if (base)
		event_key_from_name(base, identity->base);
}

/* Whether `event` is a countable `key`. If so, `identity` says which part of it. */
static bool counts_as(const struct event *event, const char *key, struct identity *identity)
{
	if (event->unsupported[0])
		return false;
	identify(event, identity);
	if (!streq(canonical(identity->base), key) && !streq(canonical(event->key), key))
		return false;
	/* The kernel's clocks run whatever the modifiers say. */
	if (streq(key, "cpu_clock"))
		*identity = (struct identity){ 0 };
	return true;
}

static bool find_alike(const struct event_set *events, const char *key, const struct identity *like,
		       uint8_t *found)
{
	struct identity identity;

	for (size_t i = 0; i < events->count; i++) {
		if (counts_as(&events->events[i], key, &identity) &&
		    identity.filter == like->filter && streq(identity.pmu, like->pmu)) {
			*found = (uint8_t)i;
			return true;
		}
	}
	return false;
}

static bool find_all_alike(const struct formula *formula, const struct event_set *events,
			   const struct identity *like, uint8_t *found)
{
	for (size_t k = 0; k < formula->key_count; k++)
		if (!find_alike(events, formula->keys[k], like, &found[k]))
			return false;
	return true;
}

bool metric_find_aliases(const struct formula *formula, const struct event_set *events,
			 uint8_t *found)
{
	struct identity like = { 0 };

	if (find_all_alike(formula, events, &like, found))
		return true;
	for (size_t i = 0; i < events->count; i++)
		if (counts_as(&events->events[i], formula->keys[0], &like) &&
		    find_all_alike(formula, events, &like, found))
			return true;
	return false;
}
