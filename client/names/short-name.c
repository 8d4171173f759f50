/* SPDX-License-Identifier: MIT */
#include "names/short-name.h"

#include <ctype.h>
#include <limits.h>

#define LONG_ID 32 /* so many characters are in no other name by chance */

enum {
	OF_CONTAINER_NAME,
	OF_CONTAINER_ID,
	OF_VM,
	OF_POD,
	OF_POD_UID
};

/* The most telling first. Ids are cut as the tools of their makers cut them. */
static const struct naming {
	const char *label, *prefix;
	int length;
	const struct naming *id; /* what the same thing is called without its name */
	const char *within[2];	 /* the labels that go before it */
} namings[] = {
	[OF_CONTAINER_NAME] = { "container_name",
				"",
				INT_MAX,
				&namings[OF_CONTAINER_ID],
				{ "namespace", "pod" } },
	/* With no prefix, it comes after the runtime's name. */
	[OF_CONTAINER_ID] = { "container_id",
			      NULL,
			      12,
			      &namings[OF_CONTAINER_ID],
			      { "namespace", "pod" } },
	[OF_VM] = { "vm", "vm:", .length = INT_MAX },
	[OF_POD] = { "pod", "", INT_MAX, &namings[OF_POD_UID], { "namespace" } },
	[OF_POD_UID] = { "pod_uid", "pod:", .length = 8 },
	{ "job_id", "job:", .length = INT_MAX },
	{ "alloc_id", "alloc:", .length = 8 },
	{ "user_unit", "", .length = INT_MAX },
	{ "unit", "", .length = INT_MAX },
};

static const struct naming *naming_of(const struct cgperf_row *row)
{
	for (size_t i = 0; i < ARRAY_SIZE(namings); i++)
		if (cgperf_row_label(row, namings[i].label))
			return &namings[i];
	return NULL;
}

static const char *id_of(const struct cgperf_row *row, const struct naming *naming)
{
	return naming->id ? cgperf_row_label(row, naming->id->label) : NULL;
}

static char *append(char *end, const char *limit, const char *text, size_t length)
{
	return mempcpy(end, text, strnlen(text, MIN(length, (size_t)(limit - end))));
}

void name_append(char text[SHORT_NAME_SIZE], const char *before, const char *value, int length)
{
	const char *limit = text + SHORT_NAME_SIZE - 1;
	char *end = append(strchr(text, '\0'), limit, before, SIZE_MAX);

	*append(end, limit, value, (size_t)length) = '\0';
}

static void append_own(char text[SHORT_NAME_SIZE], const struct cgperf_row *row,
		       const struct naming *naming)
{
	if (!naming->prefix)
		name_append(text, "", cgperf_row_label(row, "runtime") ?: "container", INT_MAX);
	name_append(text, naming->prefix ?: ":", cgperf_row_label(row, naming->label),
		    naming->length);
}

static const char *name_of(const struct cgperf_row *row, const struct naming *naming,
			   enum name_form form, char text[SHORT_NAME_SIZE])
{
	*text = '\0';
	if (!naming || (form != NAME_PLAIN && !id_of(row, naming)))
		return text;
	for (size_t i = 0; form != NAME_OF_ID && i < ARRAY_SIZE(naming->within); i++)
		if (naming->within[i] && cgperf_row_label(row, naming->within[i]))
			name_append(text, cgperf_row_label(row, naming->within[i]), "/", 1);
	append_own(text, row, form == NAME_OF_ID ? naming->id : naming);
	if (form == NAME_WITH_ID && naming->id != naming)
		name_append(text, ":", id_of(row, naming), naming->id->length);
	if (*text == '/') /* it would be taken for a path */
		*text = '\0';
	return text;
}

const char *short_name(const struct cgperf_row *row, enum name_form form,
		       char text[SHORT_NAME_SIZE])
{
	return name_of(row, naming_of(row), form, text);
}

/* In a path, a dash may be escaped, an underscore, or left out. Returns the end, or NULL. */
static const char *skip_spelling(const char *text, const char *value)
{
	for (; *value; value++) {
		if (*text == *value)
			text++;
		else if (*value != '-')
			return NULL;
		else
			text = skip_prefix(text, "\\x2d") ?: text + (*text == '_');
	}
	return text;
}

static bool starts_word(const char *path, const char *at)
{
	return !isalnum((unsigned char)at[-1]) || (at - path > 4 && skip_prefix(at - 4, "\\x2d"));
}

/* The next place in a path where `value` can start, and where it then ends, or NULL. */
static const char *find_spelling(const char *at, const char *value, const char **end)
{
	bool literal = !strchr(value, '-');

	at = literal ? strstr(at, value) : strchr(at, *value);
	if (at)
		*end = literal ? at + strlen(value) : skip_spelling(at, value);
	return at;
}

static size_t extent_of(const struct cgperf_row *row, const struct naming *naming)
{
	const char *path = cgperf_row_cgroup(row), *value, *end;

	if (!naming || !*path)
		return 0;
	value = id_of(row, naming) ?: cgperf_row_label(row, naming->label);
	for (const char *at = path; *value && (at = find_spelling(at + 1, value, &end));) {
		if (end && (end - at >= LONG_ID ||
			    (starts_word(path, at) && !isalnum((unsigned char)*end))))
			return (size_t)(strchrnul(end, '/') - path);
	}
	return 0;
}

size_t short_name_extent(const struct cgperf_row *row)
{
	return extent_of(row, naming_of(row));
}

const char *short_name_with_tail(const struct cgperf_row *row, char text[SHORT_NAME_SIZE])
{
	const struct naming *naming = naming_of(row);
	size_t extent = extent_of(row, naming);

	if (*name_of(row, naming, NAME_PLAIN, text) && extent)
		name_append(text, "", cgperf_row_cgroup(row) + extent, INT_MAX);
	return text;
}

bool row_is_named_by_runtime(const struct cgperf_row *row)
{
	return cgperf_row_label(row, "pod") ||
	       (cgperf_row_label(row, "container_name") && cgperf_row_label(row, "container_id"));
}

bool row_is_sandbox(const struct cgperf_row *row)
{
	return cgperf_row_label(row, "pod") &&
	       streq(cgperf_row_label(row, "container_name") ?: "", "POD");
}
