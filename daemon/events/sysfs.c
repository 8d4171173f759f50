/* SPDX-License-Identifier: MIT */
#include "events/sysfs.h"

#include <fnmatch.h>
#include <locale.h>
#include <math.h>

#include "events/generic.h"
#include "events/suggest.h"
#include "events/vendor.h"
#include "host/text-file.h"

/*
 * The kernel gives energy in 2^-32 J, at which a total is full after two months at 400 W. The
 * hardware counts in far larger steps.
 */
#define ENERGY_SCALE 0x1p-32
#define ENERGY_DROPPED_BITS 16

/* The event on one PMU, as its terms are taken in. */
struct encoding {
	const struct pmu *pmu;
	const struct terms *terms;
	struct perf_event_attr attr;
	const struct term *named; /* the term that names an event, if any */
	double scale;
	char unit[sizeof(((struct event *)0)->unit)];
	bool is_level;
};

/* The kernel writes a decimal point whatever our locale is. */
static int read_scale(struct encoding *encoding, const char *name)
{
	char text[128], *end;
	locale_t c_locale;
	int r = text_file_read(text, sizeof(text), "%s/events/%s.scale", encoding->pmu->path, name);

	if (r < 0)
		return r == -ENOENT ? 0 : r;
	c_locale = newlocale(LC_ALL_MASK, "C", NULL);
	if (!c_locale)
		return -ENOMEM;
	encoding->scale = strtod_l(text, &end, c_locale);
	freelocale(c_locale);
	return *end || !isnormal(encoding->scale) || encoding->scale < 0 ? -EBADMSG : 0;
}

static int read_traits(struct encoding *encoding, const char *name)
{
	const char *path = encoding->pmu->path;
	int r = text_file_read(encoding->unit, sizeof(encoding->unit), "%s/events/%s.unit", path,
			       name);

	encoding->is_level = text_file_find("%s/events/%s.snapshot", path, name) == 0;
	return r < 0 && r != -ENOENT ? r : read_scale(encoding, name);
}

static int apply_definition(struct encoding *encoding, const char *text, struct error *error)
{
	struct terms definition;
	int r = terms_parse(text, &definition, error);

	for (size_t i = 0; r >= 0 && i < definition.count; i++) {
		const struct term *term = &definition.terms[i];

		if (streq(term->name, "period"))
			continue;
		if (!term->value || !streq(term->value, "?"))
			r = term_apply(term, encoding->pmu, &encoding->attr, error);
		else if (!terms_find(encoding->terms, term->name))
			r = error_set(error, -EINVAL, "it needs a value for the term \"%s\"",
				      term->name);
		if (r == -ENOENT)
			r = error_set(error, -EBADMSG,
				      "%s uses a term \"%s\" that it has no format for",
				      encoding->pmu->name, term->name);
	}
	return r;
}

/* Names that sysfs does not list but that the PMU takes: cycles, r1a8, inst_retired.any_p. */
static int apply_unlisted(struct encoding *encoding, const char *name)
{
	const struct pmu *pmu = encoding->pmu;
	struct perf_event_attr attr = { 0 };

	if (!generic_event_encode(name, &attr))
		return vendor_event_encode(name, pmu, &encoding->attr);
	if (attr.type != PERF_TYPE_RAW &&
	    (pmu->kind != PMU_CORE || attr.type == PERF_TYPE_SOFTWARE))
		return EVENT_UNKNOWN;
	event_aim_at_core(&attr, pmu);
	encoding->attr = attr;
	return EVENT_FOUND;
}

static int apply_name(struct encoding *encoding, const char *name, struct error *error)
{
	char text[PMU_TEXT_SIZE];
	int r = pmu_read(encoding->pmu, "events", name, text);

	if (r == -ENOENT)
		return apply_unlisted(encoding, name);
	if (r == 0)
		r = read_traits(encoding, name);
	if (r < 0)
		return error_set(error, r, "cannot read the event %s of %s: %s", name,
				 encoding->pmu->path, strerror(-r));
	r = apply_definition(encoding, text, error);
	return r < 0 ? r : EVENT_FOUND;
}

/* The name in "NAME" or "event=NAME", unless it is a flag of the PMU's format. */
static const char *event_name_in(const struct term *term, const struct pmu *pmu)
{
	char format[PMU_TEXT_SIZE];

	if (!term->value)
		return pmu_read(pmu, "format", term->name, format) == -ENOENT ? term->name : NULL;
	return streq(term->name, "event") && term->value[0] > '9' ? term->value : NULL;
}

static int apply_named_event(struct encoding *encoding, struct error *error)
{
	for (size_t i = 0; i < encoding->terms->count; i++) {
		const struct term *term = &encoding->terms->terms[i];
		const char *name = event_name_in(term, encoding->pmu);
		int r;

		if (!name)
			continue;
		r = apply_name(encoding, name, error);
		if (r <= 0)
			return r < 0 ? r : event_refuse_term(encoding->pmu, name, error);
		if (encoding->named)
			return error_set(error, -EINVAL, "it names two events");
		encoding->named = term;
	}
	return 0;
}

/* The named event goes first, so that the other terms amend it wherever they stand. */
static int apply_terms(struct encoding *encoding, struct error *error)
{
	int r = apply_named_event(encoding, error);

	for (size_t i = 0; r >= 0 && i < encoding->terms->count; i++) {
		const struct term *term = &encoding->terms->terms[i];

		if (term == encoding->named)
			continue;
		if (encoding->attr.type != encoding->pmu->type)
			return error_set(error, -EINVAL,
					 "a generic event takes no term such as \"%s\"",
					 term->name);
		r = term_apply(term, encoding->pmu, &encoding->attr, error);
		if (r == -ENOENT)
			return event_refuse_term(encoding->pmu, term->name, error);
	}
	return r;
}

static int add_on_pmu(struct event_draft *draft, const struct pmu *pmu, const struct terms *terms)
{
	struct encoding encoding = {
		.pmu = pmu, .terms = terms, .attr.type = pmu->type, .scale = 1
	};
	struct event *event = &draft->spec->event;
	int r;

	if (event->unsupported[0])
		return EVENT_FOUND;
	/* To these, config1 is an address in the process that opens the event. */
	if (streq(pmu->name, "kprobe") || streq(pmu->name, "uprobe") ||
	    streq(pmu->name, "breakpoint"))
		return error_set(draft->error, -EINVAL,
				 "%s is not a counter; make a tracepoint with \"perf probe\"",
				 pmu->name);
	r = apply_terms(&encoding, draft->error);
	if (r == -EOPNOTSUPP)
		return event_draft_unsupported(draft, "it needs config3, which cgperf cannot set");
	if (r < 0)
		return r;
	if (encoding.is_level)
		return event_draft_unsupported(draft, "it reads a level, which cannot be summed");
	if (pmu->kind == PMU_UNCORE && encoding.scale == ENERGY_SCALE) {
		draft->spec->dropped_bits = ENERGY_DROPPED_BITS;
		encoding.scale *= 1 << ENERGY_DROPPED_BITS;
	}
	if (draft->spec->part_count > 0 &&
	    (event->scale != encoding.scale || !streq(event->unit, encoding.unit)))
		return error_set(draft->error, -EINVAL,
				 "its PMUs count in different units; choose one, such as %s",
				 pmu->name);
	event->scale = encoding.scale;
	memcpy(event->unit, encoding.unit, sizeof(event->unit));
	return event_draft_add(draft, pmu, &encoding.attr);
}

static bool matches_any(const char *name, const char *const *globs)
{
	for (; *globs; globs++)
		if (fnmatch(*globs, name, 0) == 0)
			return true;
	return false;
}

/* One config serves a mixed fleet, so a PMU that other machines have is not a mistake. */
static int resolve_absent(struct event_draft *draft, const char *pattern)
{
	static const char *const cores[] = { "cpu",	     "cpu_core",    "cpu_atom",
					     "cpu_lowpower", "armv[789]_*", NULL };
	static const char *const others[] = { "msr",	  "power", "power_core", "cstate_*",
					      "uncore_*", "amd_*", "arm_*",	 "hisi_*",
					      "nvidia_*", NULL };
	struct suggestion present = { .typed = pattern };
	bool core = matches_any(pattern, cores);

	event_suggest_pmus(&present, draft->pmus);
	if ((present.nearest[0] && present.distance < 2) || !(core || matches_any(pattern, others)))
		return EVENT_UNKNOWN;
	draft->spec->event.system_only = !core && !streq(pattern, "msr");
	if (core && draft->pmus->core_count == 0)
		return event_draft_unsupported(draft, NO_HARDWARE_PMU);
	return event_draft_unsupported(draft, "this machine has no PMU named %s", pattern);
}

int sysfs_event_resolve(struct event_draft *draft, const char *pattern, const struct terms *terms)
{
	const struct pmu *exact = pmu_list_find(draft->pmus, pattern);
	int r = EVENT_UNKNOWN;

	if (exact)
		return add_on_pmu(draft, exact, terms);
	pmu_list_for_each(pmu, draft->pmus) {
		if (pmu_matches(pmu, pattern) || (streq(pattern, "cpu") && pmu->kind == PMU_CORE))
			r = add_on_pmu(draft, pmu, terms);
		if (r < 0)
			return r;
	}
	return r ?: resolve_absent(draft, pattern);
}

int sysfs_event_resolve_name(struct event_draft *draft, const char *name)
{
	struct terms terms = { .terms[0].name = name, .count = 1 };
	char text[PMU_TEXT_SIZE];
	int r = EVENT_UNKNOWN;

	/* Arm's uncore PMUs reuse the cores' names, such as bus_access. The cores go first. */
	for (enum pmu_kind kind = PMU_CORE; r == EVENT_UNKNOWN && kind <= PMU_OTHER; kind++)
		pmu_list_for_each(pmu, draft->pmus)
			if (r >= 0 && pmu->kind == kind && pmu_read(pmu, "events", name, text) == 0)
				r = add_on_pmu(draft, pmu, &terms);
	return r;
}
