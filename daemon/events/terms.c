/* SPDX-License-Identifier: MIT */
#include "events/terms.h"

#include <ctype.h>

#include "common/number.h"

#define MODIFIERS "ukhGHD"

/* They tell perf how to sample, or how to print. */
static const char *const ignored_terms[] = {
	"period",     "freq",	      "time",	 "branch_type", "call-graph",
	"stack-size", "max-stack",    "nr",	 "inherit",	"no-inherit",
	"overwrite",  "no-overwrite", "percore", "metric-id",	"aux-sample-size",
};

int event_modifiers_check(const char *letters, struct error *error)
{
	if (letters[0] && !letters[strspn(letters, MODIFIERS)])
		return 0;
	return error_set(error, -EINVAL, "\":%s\" is not made of the modifiers u, k, h, G, H and D",
			 letters);
}

static char *trim(char *text)
{
	char *end;

	text += strspn(text, " ");
	for (end = text + strlen(text); end > text && end[-1] == ' '; end--)
		end[-1] = '\0';
	return text;
}

static char *unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || text[0] != '\'' || text[length - 1] != '\'')
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

/* Like strsep() at a comma, but not at one in quotes. */
static char *take_term(char **rest)
{
	char *start = *rest, *end = start;

	for (bool quoted = false; *end && (quoted || *end != ','); end++)
		quoted ^= *end == '\'';
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return start;
}

static int add_term(struct terms *terms, char *text, struct error *error)
{
	const char *name = trim(strsep(&text, "="));
	const char *value = text ? unquote(trim(text)) : NULL;
	bool is_label = streq(name, "name");

	if (!name[0])
		return error_set(error, -EINVAL, "a term has no name");
	if (value ? !value[0] : is_label)
		return error_set(error, -EINVAL, "the term \"%s\" has no value", name);
	for (size_t i = 0; i < ARRAY_SIZE(ignored_terms); i++)
		if (streq(name, ignored_terms[i]))
			return 0;
	if (is_label ? terms->label != NULL : terms_find(terms, name) != NULL)
		return error_set(error, -EINVAL, "the term \"%s\" is given twice", name);
	if (is_label)
		terms->label = value;
	else if (terms->count < TERMS_MAX)
		terms->terms[terms->count++] = (struct term){ name, value };
	else
		return error_set(error, -EINVAL, "it has more than %d terms", TERMS_MAX);
	return 0;
}

int terms_parse(const char *text, struct terms *terms, struct error *error)
{
	char *rest = terms->text;
	int r = 0;

	terms->count = 0;
	terms->label = NULL;
	snprintf(terms->text, sizeof(terms->text), "%s", text);
	while (r >= 0 && text[0] && rest)
		r = add_term(terms, take_term(&rest), error);
	return r;
}

const struct term *terms_find(const struct terms *terms, const char *name)
{
	for (size_t i = 0; i < terms->count; i++)
		if (streq(terms->terms[i].name, name))
			return &terms->terms[i];
	return NULL;
}

int term_scan_value(const char **text, uint64_t *value)
{
	bool hex = strncasecmp(*text, "0x", 2) == 0;

	*text += hex ? 2 : 0;
	return number_scan(text, hex ? 16 : 10, value);
}

static int read_value(const struct term *term, uint64_t *value, struct error *error)
{
	const char *rest = term->value;

	*value = 1;
	if (rest && (term_scan_value(&rest, value) < 0 || *rest))
		return error_set(error, -EINVAL, "%s=%s is not a number of up to 64 bits",
				 term->name, term->value);
	return 0;
}

bool term_names_event(const struct term *term)
{
	return term->value && streq(term->name, "event") && term->value[0] > '9';
}

int terms_check_values(const struct terms *terms, struct error *error)
{
	uint64_t value;

	for (const struct term *term = terms->terms; term < terms->terms + terms->count; term++)
		if (!term_names_event(term) && read_value(term, &value, error) < 0)
			return -EINVAL;
	return 0;
}

static int read_format(const struct pmu *pmu, const char *name, char format[PMU_TEXT_SIZE])
{
	if (!streq(name, "config") && !streq(name, "config1") && !streq(name, "config2") &&
	    !streq(name, "config3"))
		return pmu_read(pmu, "format", name, format);
	snprintf(format, PMU_TEXT_SIZE, "%s:0-63", name);
	return 0;
}

int term_apply(const struct term *term, const struct pmu *pmu, struct perf_event_attr *attr,
	       struct error *error)
{
	char format[PMU_TEXT_SIZE];
	uint64_t value = 1;
	int r = read_format(pmu, term->name, format);

	if (r == 0 && read_value(term, &value, error) < 0)
		return -EINVAL;
	if (r == 0)
		r = pmu_format_apply(format, value, attr);
	if (r == -ENOENT || r == -EOPNOTSUPP)
		return r;
	if (r < 0)
		return error_set(error, r, "cannot read %s/format/%s: %s", pmu->path, term->name,
				 strerror(-r));
	if (r < 64 && value >> r)
		return error_set(error, -ERANGE, "the term \"%s\" is at most %#llx on %s",
				 term->name, (1ULL << r) - 1, pmu->name);
	return 0;
}
