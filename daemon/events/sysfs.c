/* SPDX-License-Identifier: MIT */
#include "events/sysfs.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>

#include "events/generic.h"
#include "events/unknown.h"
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
	struct event_draft *draft;
	const struct pmu *pmu;
	const struct terms *terms;
	struct perf_event_attr attr;
	const struct term *named; /* the term that names an event, if any */
	struct term missing;	  /* the event or term that the PMU lacks, if any */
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

/* A virtual machine's PMU can lack terms that the real one has, so no failure is a mistake. */
static int apply_entry(struct encoding *encoding, struct table_entry *entry)
{
	if (entry->problem.text[0] || apply_definition(encoding, entry->terms, &entry->problem) < 0)
		return event_draft_unsupported(
			encoding->draft, "its table entry cannot be used: %s",
			entry->problem.text[0] ? entry->problem.text : "it needs config3");
	if (arm_core_lacks(encoding->pmu, encoding->attr.config))
		return event_draft_unsupported(encoding->draft, "the PMU does not have this event");
	encoding->scale = entry->scale;
	snprintf(encoding->unit, sizeof(encoding->unit), "%s", entry->unit);
	return EVENT_FOUND;
}

/* Names that sysfs does not list but that the PMU takes: cycles, r1a8, inst_retired.any_p. */
static int apply_unlisted(struct encoding *encoding, const char *name, struct error *error)
{
	const struct pmu *pmu = encoding->pmu;
	struct perf_event_attr attr = { 0 };
	struct table_entry entry;
	int r;

	if (generic_event_encode(name, &attr)) {
		if (attr.type != PERF_TYPE_RAW &&
		    (pmu->kind != PMU_CORE || attr.type == PERF_TYPE_SOFTWARE))
			return EVENT_UNKNOWN;
		event_aim_at_core(&attr, pmu);
		encoding->attr = attr;
		return EVENT_FOUND;
	}
	r = event_lookup_entry(encoding->draft->lookup, pmu, name, &entry, error);
	if (r != 0)
		return r < 0 ? r : apply_entry(encoding, &entry);
	return vendor_event_encode(encoding->draft, name, pmu, &encoding->attr);
}

/* As in perf, a name may be in capitals. `name` becomes that of the file. */
static int read_listed(const struct pmu *pmu, const char *typed, char name[EVENT_NAME_SIZE],
		       char text[PMU_TEXT_SIZE])
{
	int r = pmu_read(pmu, "events", typed, text);

	snprintf(name, EVENT_NAME_SIZE, "%s", typed);
	if (r != -ENOENT)
		return r;
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return pmu_read(pmu, "events", name, text);
}

static int apply_name(struct encoding *encoding, const char *typed, struct error *error)
{
	char name[EVENT_NAME_SIZE], text[PMU_TEXT_SIZE];
	int r = read_listed(encoding->pmu, typed, name, text);

	if (r == -ENOENT)
		return apply_unlisted(encoding, typed, error);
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
	return term_names_event(term) ? term->value : NULL;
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
		if (r == EVENT_UNKNOWN)
			encoding->missing.name = name;
		if (r <= 0)
			return r;
		if (encoding->named)
			return error_set(error, -EINVAL, "it names two events");
		encoding->named = term;
	}
	return 0;
}

/* The widest that any x86 core has. Those of uncore PMUs change with each generation. */
static bool fits_other_cpus(const struct term *term, const struct pmu *pmu)
{
	const char *text = term->value;
	uint64_t value;

	return pmu->kind == PMU_UNCORE || (term_scan_value(&text, &value) == 0 &&
					   ((streq(term->name, "event") && value <= 0xfff) ||
					    (streq(term->name, "umask") && value <= 0xffff)));
}

static int apply_term(struct encoding *encoding, const struct term *term, struct error *error)
{
	struct error why = { "" };
	int r = term_apply(term, encoding->pmu, &encoding->attr, &why);

	if (r == -ENOENT)
		encoding->missing = *term;
	else if (r == -ERANGE && fits_other_cpus(term, encoding->pmu))
		event_draft_unsupported(encoding->draft, "%s", why.text);
	else if (r < 0)
		return error_set(error, r == -ERANGE ? -EINVAL : r, "%s", why.text);
	return 0;
}

/* The named event goes first, so that the other terms amend it wherever they stand. */
static int apply_terms(struct encoding *encoding, struct error *error)
{
	int r = apply_named_event(encoding, error);

	for (size_t i = 0; r >= 0 && !encoding->missing.name && i < encoding->terms->count; i++) {
		const struct term *term = &encoding->terms->terms[i];

		if (term == encoding->named)
			continue;
		if (encoding->attr.type != encoding->pmu->type)
			return error_set(error, -EINVAL,
					 "a generic event takes no term such as \"%s\"",
					 term->name);
		r = apply_term(encoding, term, error);
	}
	return r;
}

/* EVENT_UNKNOWN if the PMU lacks an event or a term, which `missing` then has. */
static int add_on_pmu(struct event_draft *draft, const struct pmu *pmu, const struct terms *terms,
		      struct term *missing)
{
	struct encoding encoding = {
		.draft = draft, .pmu = pmu, .terms = terms, .attr.type = pmu->type, .scale = 1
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
	if (r < 0 || event->unsupported[0])
		return r < 0 ? r : EVENT_FOUND;
	*missing = encoding.missing;
	if (missing->name)
		return EVENT_UNKNOWN;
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

static bool is_meant(const struct pmu *pmu, const char *pattern, const struct pmu *exact)
{
	if (exact)
		return pmu == exact;
	return pmu_matches(pmu, pattern) || (streq(pattern, "cpu") && pmu->kind == PMU_CORE);
}

/* As in perf, those of the PMUs that lack the event are passed over. */
int sysfs_event_resolve(struct event_draft *draft, const char *pattern, const struct terms *terms)
{
	const struct pmu *exact = pmu_list_find(draft->pmus, pattern), *first = NULL;
	struct term missing = { 0 }, ignored;
	bool found = false;

	pmu_list_for_each(pmu, draft->pmus) {
		int r;

		if (!is_meant(pmu, pattern, exact))
			continue;
		r = add_on_pmu(draft, pmu, terms, first ? &ignored : &missing);
		if (r < 0)
			return r;
		found |= r == EVENT_FOUND;
		first = first ?: pmu;
	}
	if (found || !first)
		return found ? EVENT_FOUND : EVENT_UNKNOWN;
	return event_unknown_term(draft, first, &missing);
}

static int is_listed(UNUSED struct event_draft *draft, const struct pmu *pmu, const char *name)
{
	char file[EVENT_NAME_SIZE], text[PMU_TEXT_SIZE];

	return read_listed(pmu, name, file, text) == 0;
}

static int is_in_table(struct event_draft *draft, const struct pmu *pmu, const char *name)
{
	struct table_entry entry;

	return event_lookup_entry(draft->lookup, pmu, name, &entry, draft->error);
}

static int is_in_libpfm(struct event_draft *draft, const struct pmu *pmu, const char *name)
{
	return vendor_event_encode(draft, name, pmu, &(struct perf_event_attr){ 0 });
}

typedef int (*name_source)(struct event_draft *draft, const struct pmu *pmu, const char *name);

/* The first of the terms is the name. */
static int add_where(struct event_draft *draft, name_source has, enum pmu_kind kind,
		     const struct terms *terms)
{
	const struct pmu *lacking = NULL;
	struct term missing = { 0 };
	int found = EVENT_UNKNOWN;

	pmu_list_for_each(pmu, draft->pmus) {
		int r = pmu->kind == kind ? has(draft, pmu, terms->terms[0].name) : 0;

		if (r > 0) {
			r = add_on_pmu(draft, pmu, terms, &missing);
			lacking = pmu;
		}
		if (r < 0)
			return r;
		found |= r;
	}
	return found || !lacking ? found : event_unknown_term(draft, lacking, &missing);
}

int sysfs_event_resolve_name(struct event_draft *draft, const char *name, const struct terms *rest)
{
	/* Without terms, vendor.c knows better what libpfm4's names mean. */
	const name_source sources[] = { is_listed, is_in_table, rest->count ? is_in_libpfm : NULL };
	struct terms terms = { .terms[0].name = name, .count = 1 + rest->count };
	int r = EVENT_UNKNOWN;

	if (terms.count > TERMS_MAX)
		return error_set(draft->error, -EINVAL, "it has more than %d terms", TERMS_MAX);
	memcpy(terms.terms + 1, rest->terms, rest->count * sizeof(*rest->terms));
	/* Arm's uncore PMUs reuse the cores' names, such as bus_access. The cores go first. */
	for (size_t i = 0; i < ARRAY_SIZE(sources) && sources[i]; i++)
		for (enum pmu_kind kind = PMU_CORE; r == EVENT_UNKNOWN && kind <= PMU_OTHER; kind++)
			r = add_where(draft, sources[i], kind, &terms);
	return r;
}
