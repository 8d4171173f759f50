/* SPDX-License-Identifier: MIT */
#include "events/name.h"

#include <fnmatch.h>

#include "events/familiar.h"
#include "events/generic.h"
#include "events/sysfs.h"
#include "events/tracepoint.h"
#include "events/unknown.h"
#include "events/vendor.h"
#include "events/waits.h"

/* BASE[/TERMS/][:MODIFIERS], cut apart. */
struct spelling {
	char base[EVENT_NAME_SIZE];
	bool has_terms;
	struct terms terms;
	const char *modifiers;
};

/* The first slash that is not in quotes. */
static char *find_slash(char *text)
{
	for (bool quoted = false; *text; text++) {
		quoted ^= *text == '\'';
		if (*text == '/' && !quoted)
			return text;
	}
	return NULL;
}

/*
 * In "msr/tsc,msr/smi" the second PMU's slash passes for the closing one, and its event for
 * modifiers. Returns where the first event should have ended, or NULL if that is not the case.
 */
static const char *find_unclosed(const char *opening, char *closing)
{
	const char *modifiers = closing + 1 + (closing[1] == ':'), *end = closing;

	if (!find_slash(closing + 1) && strlen(modifiers) <= 2)
		return NULL;
	if (event_modifiers_check(modifiers, NULL) == 0)
		return NULL;
	while (end > opening && !strchr(", ='", *end))
		end--;
	return strchr(", ", *end) && end + 1 < closing ? end : NULL;
}

static int split_terms(struct spelling *spelling, char *opening, struct error *error)
{
	char *closing = find_slash(opening + 1);
	const char *end = closing ? find_unclosed(opening, closing) : NULL;
	int r;

	if (!closing)
		return error_set(error, -EINVAL, "its closing \"/\" is missing");
	if (end)
		return error_set(error, -EINVAL, "the closing \"/\" of \"%.*s\" is missing",
				 (int)(end - spelling->base), spelling->base);
	*opening = *closing = '\0';
	spelling->has_terms = true;
	spelling->modifiers = closing + 1 + (closing[1] == ':');
	r = closing[1] ? event_modifiers_check(spelling->modifiers, error) : 0;
	return r < 0 ? r : terms_parse(opening + 1, &spelling->terms, error);
}

/* What follows the last colon may as well be a tracepoint's name, or a vendor's unit mask. */
static int split_modifiers(struct spelling *spelling, char *colon, struct error *error)
{
	struct perf_event_attr attr;
	int r = event_modifiers_check(colon + 1, error);

	*colon = '\0';
	if (r == 0)
		spelling->modifiers = colon + 1;
	else if (generic_event_encode(spelling->base, &attr) || is_tracepoint_name(spelling->base))
		return r;
	else
		*colon = ':';
	return 0;
}

static int split(const char *name, struct spelling *spelling, struct error *error)
{
	char *mark;

	*spelling = (struct spelling){ .modifiers = "" };
	snprintf(spelling->base, sizeof(spelling->base), "%s", name);
	mark = strchr(spelling->base, '/');
	if (mark)
		return split_terms(spelling, mark, error);
	mark = strrchr(spelling->base, ':');
	return mark ? split_modifiers(spelling, mark, error) : 0;
}

static int resolve_fixed(struct event_draft *draft, const char *name)
{
	struct perf_event_attr attr = { 0 };

	if (!generic_event_encode(name, &attr))
		return tracepoint_resolve(draft, name);
	return attr.type == PERF_TYPE_SOFTWARE ? event_draft_add(draft, NULL, &attr)
					       : event_draft_add_cores(draft, &attr);
}

/* NAME, or NAME/TERMS/. */
static int resolve_name(struct event_draft *draft, const char *name, const struct terms *terms)
{
	struct perf_event_attr attr;
	int r;

	if (generic_event_encode(name, &attr) || is_tracepoint_name(name)) {
		if (terms->count > 0)
			return error_set(draft->error, -EINVAL,
					 "%s is no PMU, and takes no term but name=", name);
		return resolve_fixed(draft, name) ?: event_unknown_name(draft, name);
	}
	r = sysfs_event_resolve_name(draft, name, terms);
	if (terms->count > 0)
		return r ?: event_unknown_pmu(draft, name, terms);
	return r ?: vendor_event_resolve(draft, name) ?: event_unknown_name(draft, name);
}

/* These look like a vendor's name or a tracepoint, but no machine has them. */
static int refuse_perfs_own(const char *name, struct error *error)
{
	if (fnmatch("@(duration|user|system)_time", name, FNM_EXTMATCH) == 0)
		return error_set(error, -EINVAL, "it has no counter: perf works it out itself");
	if (fnmatch("mem:[0-9]*", name, 0) == 0)
		return error_set(error, -EINVAL, "a breakpoint is not counted");
	return 0;
}

static int resolve(struct event_draft *draft, const struct spelling *spelling)
{
	const char *base = spelling->base;
	int r = refuse_perfs_own(base, draft->error);

	if (r < 0)
		return r;
	if (wait_event_resolve(draft, base))
		return spelling->has_terms || spelling->modifiers[0]
			       ? error_set(draft->error, -EINVAL, "%s takes no terms or modifiers",
					   base)
			       : 0;
	r = spelling->has_terms ? sysfs_event_resolve(draft, base, &spelling->terms)
				: EVENT_UNKNOWN;
	/* A PMU that only other machines have is not worth a search of the vendors' tables. */
	if (r == EVENT_UNKNOWN && spelling->has_terms && familiar_pmu_kind(base) != PMU_OTHER)
		return event_unknown_pmu(draft, base, &spelling->terms);
	return r ?: resolve_name(draft, base, &spelling->terms);
}

/* To name one privilege level excludes the others, and so for guest and host. */
static void apply_modifiers(struct perf_event_attr *attr, const char *letters, bool leads)
{
	if (strpbrk(letters, "ukh")) {
		attr->exclude_user = !strchr(letters, 'u');
		attr->exclude_kernel = !strchr(letters, 'k');
		attr->exclude_hv = !strchr(letters, 'h');
	}
	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	}
	attr->pinned = leads && strchr(letters, 'D');
}

/* {cycles,instructions}:u are cycles:u and instructions:u. Pinning changes no count, or name. */
static int add_to_name(char name[EVENT_NAME_SIZE], const struct spelling *spelling,
		       const char *letters, struct error *error)
{
	bool needs_colon = !spelling->has_terms && !spelling->modifiers[0];

	for (; *letters; letters++) {
		size_t length = strlen(name), room = EVENT_NAME_SIZE - length;

		if (*letters == 'D' || strchr(spelling->modifiers, *letters))
			continue;
		if (room < sizeof(":u"))
			return error_set(error, -EINVAL,
					 "with its group's modifiers it is longer than %d bytes",
					 EVENT_NAME_SIZE - 1);
		snprintf(name + length, room, "%s%c", needs_colon ? ":" : "", *letters);
		needs_colon = false;
	}
	return 0;
}

static void classify(struct event_spec *spec)
{
	const struct perf_event_attr *attr = &spec->parts[0].attr;

	spec->software = attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT;
	if (attr->type == PERF_TYPE_SOFTWARE &&
	    (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK))
		snprintf(spec->event.unit, sizeof(spec->event.unit), "ns");
}

int event_name_resolve(struct event_draft *draft, const char *group_modifiers, bool leads)
{
	struct event_spec *spec = draft->spec;
	char modifiers[2 * EVENT_NAME_SIZE];
	struct spelling spelling;
	int r = split(spec->event.name, &spelling, draft->error);

	spec->event.scale = 1;
	if (r >= 0)
		r = resolve(draft, &spelling);
	if (r >= 0)
		r = add_to_name(spec->event.name, &spelling, group_modifiers, draft->error);
	if (r < 0)
		return r;
	if (!leads && strchr(spelling.modifiers, 'D'))
		return error_set(draft->error, -EINVAL,
				 "a group is pinned as a whole; put :D after its \"}\"");

	snprintf(modifiers, sizeof(modifiers), "%s%s", spelling.modifiers, group_modifiers);
	for (size_t i = 0; i < spec->part_count; i++)
		apply_modifiers(&spec->parts[i].attr, modifiers, leads);
	if (spec->part_count > 0)
		classify(spec);
	generic_event_annotate(draft);
	event_key_from_name(spelling.terms.label ?: spec->event.name, spec->event.key);
	if (!spec->event.key[0])
		return error_set(draft->error, -EINVAL, "its name needs a letter or a digit");
	return 0;
}
