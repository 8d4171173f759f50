/* SPDX-License-Identifier: MIT */
/* What stands between the slashes of pmu/event=0x3c,edge,name=x/u, and after them. */
#pragma once

#include "events/pmu.h"

#define TERMS_MAX 32

struct term {
	const char *name;
	const char *value; /* NULL if it has no "=" */
};

struct terms {
	char text[PMU_TEXT_SIZE]; /* holds the strings, so the struct cannot be copied */
	struct term terms[TERMS_MAX];
	size_t count;
	const char *label; /* the value of name=, which is not among `terms`; or NULL */
};

/* Leaves out the terms that change no count. -EINVAL for one that is empty or repeated. */
int terms_parse(const char *text, struct terms *terms, struct error *error);

/* -EINVAL unless `letters` is one or more modifiers. */
int event_modifiers_check(const char *letters, struct error *error);

/* Whether it is event=NAME. Any other value is a number. */
bool term_names_event(const struct term *term);

/* -EINVAL for a value that no PMU would take. */
int terms_check_values(const struct terms *terms, struct error *error);

/* NULL if there is none. */
const struct term *terms_find(const struct terms *terms, const char *name);

/*
 * Sets the bits that the PMU's format gives the term. With no message, -ENOENT if it has no such
 * term, and -EOPNOTSUPP if those bits are past config2. -ERANGE if the value is too large.
 */
int term_apply(const struct term *term, const struct pmu *pmu, struct perf_event_attr *attr,
	       struct error *error);

/* As number_scan(), in hex after 0x. A leading 0 does not mean octal, as it does not to perf. */
int term_scan_value(const char **text, uint64_t *value);
