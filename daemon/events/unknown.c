/* SPDX-License-Identifier: MIT */
#include "events/unknown.h"

#include <ctype.h>

#include "common/suggest.h"
#include "events/familiar.h"
#include "events/generic.h"
#include "events/tracepoint.h"
#include "events/vendor.h"
#include "events/waits.h"

#define HINT_EDITS_MAX 3
#define PERF_MODIFIERS "ukhGHDpPSIWebR"

struct search {
	struct suggestion near;
	bool exists;	/* it is known, or differs from a known name in its numbers alone */
	bool doubtful;	/* the nearest name is only good for a hint */
	char model[40]; /* of a table that has it */
};

static bool same_but_for(const char *a, const char *b, const char *ignored)
{
	for (;; a++, b++) {
		a += strspn(a, ignored);
		b += strspn(b, ignored);
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

static void choose(struct search *search, const char *name)
{
	snprintf(search->near.nearest, sizeof(search->near.nearest), "%s", name);
	search->near.distance = 0;
}

/* For a name of a set that is the same on every machine. */
static int offer_fixed(void *userdata, const char *name, UNUSED const char *detail)
{
	struct search *search = userdata;
	const char *typed = search->near.typed;

	if (same_but_for(typed, name, "-_.:"))
		choose(search, name);
	else if (labs((long)strlen(name) - (long)strlen(typed)) <= HINT_EDITS_MAX)
		suggestion_offer(&search->near, name);
	return 0;
}

static int offer_with_alias(void *search, const char *name, const char *alias)
{
	return offer_fixed(search, name, NULL) ?: offer_fixed(search, alias ?: name, NULL);
}

/* l3d_cache is no typo for l2d_cache, nor sys_enter_dup2 for sys_enter_dup3. */
static int offer(void *userdata, const char *name, UNUSED const char *detail)
{
	struct search *search = userdata;
	const char *typed = search->near.typed;

	search->exists |= strcasecmp(typed, name) != 0 && same_but_for(typed, name, "0123456789");
	return offer_fixed(search, name, NULL);
}

static int offer_foreign(void *userdata, const char *name, const char *model)
{
	struct search *search = userdata;

	if (strcasecmp(search->near.typed, name) != 0)
		return offer(search, name, NULL);
	search->exists = true;
	if (model && !search->model[0])
		snprintf(search->model, sizeof(search->model), "%s", model);
	return 0;
}

static int offer_tracepoint(void *userdata, const char *name, UNUSED const char *detail)
{
	struct search *search = userdata;
	const char *colon = strchr(name, ':');

	if (colon && streq(colon + 1, search->near.typed))
		choose(search, name);
	return offer(search, name, NULL);
}

static void offer_generic(struct search *search)
{
	generic_event_each(PERF_TYPE_HARDWARE, offer_with_alias, search);
	generic_event_each(PERF_TYPE_SOFTWARE, offer_with_alias, search);
	wait_event_each(offer_fixed, search);
	generic_event_each(PERF_TYPE_HW_CACHE, offer_fixed, search);
}

static bool is_typo(const struct search *search)
{
	return !search->exists && !search->doubtful && search->near.nearest[0] &&
	       search->near.distance <= 1;
}

/*
 * Many of perf's names are a dot or a letter from one of libpfm4's. Without the tables, there is no
 * telling those from typos.
 */
static int offer_vendors(struct search *search, const struct event_draft *draft)
{
	int r;

	familiar_event_each(offer_foreign, search);
	r = tables_each_name(draft->lookup->tables, offer_foreign, search, draft->error);
	search->doubtful = !is_typo(search) && !strchr(search->near.typed, ':') &&
			   !event_lookup_has_table(draft->lookup);
	vendor_event_each(offer, search);
	return r;
}

/* Words to end a message with. They are empty unless a name is near enough to be of help. */
static const char *hint(const struct search *search, struct error *words)
{
	size_t edits_max = MIN(MAX(strlen(search->near.typed) / 4, 1), HINT_EDITS_MAX);

	if (search->exists || !search->near.nearest[0] || search->near.distance > edits_max)
		return "";
	error_format(words, "; did you mean \"%s\"?", search->near.nearest);
	return words->text;
}

static bool is_made_of(const char *name, const char *punctuation)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr(punctuation, *c))
			return false;
	return name[0] && !strchr(".:-=", name[0]) && !strchr(".:-=", name[strlen(name) - 1]);
}

/* Names with dashes, and single words, are perf's and the kernel's, and are all known. */
static bool could_exist(const char *name)
{
	return is_tracepoint_name(name) ? is_made_of(name, "_:-")
					: is_made_of(name, "_.:=") && strpbrk(name, "_.:");
}

static int lack_name(struct event_draft *draft, const char *name, const struct search *search)
{
	struct error words;

	if (is_tracepoint_name(name))
		return event_draft_unsupported(draft, "this kernel has no such tracepoint%s",
					       hint(search, &words));
	if (draft->pmus->core_count == 0)
		return event_draft_unsupported(draft, NO_HARDWARE_PMU "%s", hint(search, &words));
	if (search->model[0])
		return event_draft_unsupported(draft, "it is an event of another PMU, such as %s",
					       search->model);
	if (event_lookup_has_table(draft->lookup))
		return event_draft_unsupported(draft, "this machine has no such event%s",
					       hint(search, &words));
	return event_draft_unsupported(draft,
				       "it is not known here, and there are none of perf's tables "
				       "for this CPU (" TABLES_CURE ")%s",
				       hint(search, &words));
}

int event_unknown_name(struct event_draft *draft, const char *name)
{
	struct search search = { .near.typed = name, .exists = is_familiar_tracepoint(name) };
	const char *colon = strrchr(name, ':');
	char tracefs[PATH_MAX];
	struct error words;
	int r;

	if (colon && strlen(colon) <= sizeof(":ppp") &&
	    !colon[1 + strspn(colon + 1, PERF_MODIFIERS)])
		return event_modifiers_check(colon + 1, draft->error) ?: -EINVAL;
	offer_generic(&search);
	pmu_list_for_each(pmu, draft->pmus)
		pmu_each_name(pmu, "events", offer, &search);
	if (tracefs_find(draft->lookup->sources.sysfs, tracefs, NULL) == 0)
		tracepoint_each(tracefs, offer_tracepoint, &search);
	r = offer_vendors(&search, draft);
	if (r < 0)
		return r;
	if (search.exists || (!is_typo(&search) && could_exist(name)))
		return lack_name(draft, name, &search);
	return error_set(draft->error, -EINVAL, "no such %s%s (\"cgperfctl events\" lists them)",
			 is_tracepoint_name(name) ? "tracepoint" : "event", hint(&search, &words));
}

int event_unknown_pmu(struct event_draft *draft, const char *name, const struct terms *terms)
{
	struct search search = { .near.typed = name };
	enum pmu_kind kind = familiar_pmu_kind(name);
	char family[NAME_MAX + 1];
	struct error words;

	pmu_list_for_each(pmu, draft->pmus) {
		pmu_family(pmu, family);
		offer(&search, family, NULL);
		offer(&search, pmu->name, NULL);
	}
	familiar_pmu_each(offer_foreign, &search);
	offer_generic(&search);
	/* A glob, or the number of a box, is a letter or two from its family. */
	search.exists |= kind != PMU_OTHER && strpbrk(name, "*?[0123456789");
	if (is_typo(&search) || !is_made_of(name, "_.-*?[]!"))
		return error_set(draft->error, -EINVAL, "no PMU or event is named \"%s\"%s", name,
				 hint(&search, &words));
	if (terms_check_values(terms, draft->error) < 0)
		return -EINVAL;
	draft->spec->event.system_only = kind == PMU_UNCORE;
	if (kind == PMU_CORE && draft->pmus->core_count == 0)
		return event_draft_unsupported(draft, NO_HARDWARE_PMU);
	return event_draft_unsupported(draft, "this machine has no PMU named %s%s", name,
				       hint(&search, &words));
}

int event_unknown_term(struct event_draft *draft, const struct pmu *pmu, const struct term *term)
{
	struct search search = { .near.typed = term->name };
	struct error words;
	int r = 0;

	pmu_each_name(pmu, "format", offer, &search);
	offer_fixed(&search, "name", NULL);
	offer_fixed(&search, "config", NULL);
	offer_fixed(&search, "period", NULL);
	familiar_term_each(offer_foreign, &search);
	if (!term->value) {
		pmu_each_name(pmu, "events", offer, &search);
		if (pmu->kind == PMU_CORE)
			offer_generic(&search);
		r = offer_vendors(&search, draft);
	}
	if (r < 0)
		return r;
	if (is_typo(&search) || !is_made_of(term->name, "_.-:"))
		return error_set(draft->error, -EINVAL, "%s has no event or term \"%s\"%s",
				 pmu->name, term->name, hint(&search, &words));
	draft->spec->event.system_only = pmu->kind == PMU_UNCORE;
	return event_draft_unsupported(draft, "%s has no event or term \"%s\" on this machine%s",
				       pmu->name, term->name, hint(&search, &words));
}
