/* SPDX-License-Identifier: MIT */
#include "labels/labels.h"

#include "common/escape.h"
#include "labels/rules.h"

const char *const name_labels[NAME_KINDS] = {
	[NAME_NAMESPACE] = "namespace",
	[NAME_POD] = "pod",
	[NAME_CONTAINER] = "container_name",
	[NAME_IMAGE] = "image",
};

/* The best value so far for one label. */
struct candidate {
	struct substring value; /* empty if the label does not apply */
	void (*convert)(char *value);
	ssize_t depth;
};

/* Returns the names in `path`, which they point into. NULL if out of memory. */
static struct substring *split_path(const char *path, size_t *count)
{
	struct substring *names;
	size_t most = 1;

	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		most++;
	names = reallocarray(NULL, most, sizeof(*names));
	*count = 0;
	while (names && *path) {
		size_t length = (size_t)(strchrnul(path, '/') - path);

		if (length > 0)
			names[(*count)++] = (struct substring){ path, length };
		path += MAX(length, 1);
	}
	return names;
}

static void apply_rule(const struct label_rule *rule, const struct substring *names,
		       size_t name_count, struct candidate *candidates)
{
	struct substring captured[PATTERN_CAPTURES_MAX];
	ssize_t depth = pattern_match(&rule->pattern, names, name_count, captured);

	for (size_t i = 0; depth >= 0 && i < rule->assignment_count; i++) {
		struct candidate *candidate = &candidates[rule->assignments[i].label];
		const char *constant = rule->assignments[i].constant;

		if (depth < candidate->depth)
			continue;
		candidate->depth = depth;
		candidate->value =
			constant ? (struct substring){ constant, strlen(constant) } : captured[i];
		candidate->convert = constant ? NULL : rule->pattern.captures[i].convert;
	}
}

/* Writes NAME\0VALUE\0 at `end`, and returns the new end. `scratch` has room for the value. */
static char *write_label(char *end, const char *name, const struct candidate *candidate,
			 char *scratch)
{
	*(char *)mempcpy(scratch, candidate->value.start, candidate->value.length) = '\0';
	if (candidate->convert)
		candidate->convert(scratch);
	end = stpcpy(end, name) + 1;
	return end + escape_name(scratch, end) + 1;
}

/* `strings` is `count` times NAME\0VALUE\0. The result lives as long as its cgroup: no slack. */
static struct labels *labels_new(const char *strings, size_t size, size_t count)
{
	struct labels *labels = malloc(sizeof(*labels) + count * sizeof(struct label) + size);

	if (!labels)
		return NULL;
	labels->count = count;
	strings = memcpy(&labels->items[count], strings, size);
	for (size_t i = 0; i < count; i++) {
		const char *value = strchr(strings, '\0') + 1;

		labels->items[i] = (struct label){ strings, value };
		strings = strchr(value, '\0') + 1;
	}
	return labels;
}

static struct labels *collect(const char *const *names, size_t name_count,
			      const struct candidate *candidates)
{
	size_t count = 0, room = 0, longest = 0;
	auto_free char *strings = NULL;
	char *end;

	for (size_t i = 0; i < name_count; i++) {
		if (candidates[i].value.length == 0)
			continue;
		count++;
		room += LABEL_NAME_MAX + 1 + ESCAPED_SIZE(candidates[i].value.length);
		longest = MAX(longest, candidates[i].value.length);
	}
	end = strings = malloc(room + longest + 1);
	if (!strings)
		return NULL;
	for (size_t i = 0; i < name_count; i++)
		if (candidates[i].value.length > 0)
			end = write_label(end, names[i], &candidates[i], strings + room);
	return labels_new(strings, (size_t)(end - strings), count);
}

struct labels *labels_from_path(const struct label_rules *rules, const char *path)
{
	struct candidate candidates[LABEL_NAMES_MAX] = { 0 };
	auto_free struct substring *names = NULL;
	auto_free char *unescaped = NULL;
	size_t name_count;

	/* Values are escaped last, so no capture can cut a character or a %XX in two. */
	if (strchr(path, '%')) {
		unescaped = strdup(path);
		if (!unescaped)
			return NULL;
		if (unescape_name(unescaped) == 0)
			path = unescaped;
	}
	names = split_path(path, &name_count);
	if (!names)
		return NULL;
	for (size_t i = 0; i < rules->count; i++)
		apply_rule(rules->rules[i], names, name_count, candidates);
	return collect((const char *const *)rules->names, rules->name_count, candidates);
}

struct labels *labels_from_names(const struct names *names)
{
	struct candidate candidates[NAME_KINDS] = { 0 };

	for (size_t i = 0; i < NAME_KINDS; i++)
		if (names->values[i])
			candidates[i].value =
				(struct substring){ names->values[i],
						    strnlen(names->values[i], NAME_VALUE_MAX) };
	return collect(name_labels, NAME_KINDS, candidates);
}

const char *labels_value(const struct labels *labels, const char *name)
{
	for (size_t i = 0; i < labels->count; i++)
		if (streq(labels->items[i].name, name))
			return labels->items[i].value;
	return NULL;
}

size_t labels_size(const struct labels *labels)
{
	const char *end = labels->count ? strchr(labels->items[labels->count - 1].value, '\0') + 1
					: (const char *)labels->items;

	return (size_t)(end - (const char *)labels);
}

struct labels *labels_join(const struct labels *labels, const struct labels *more)
{
	auto_free char *strings = malloc(labels_size(labels) + labels_size(more));
	char *end = strings;
	size_t count = 0;

	if (!strings)
		return NULL;
	for (size_t i = 0; i < labels->count + more->count; i++) {
		const struct label *label =
			i < labels->count ? &labels->items[i] : &more->items[i - labels->count];

		if (i >= labels->count && labels_value(labels, label->name))
			continue;
		end = stpcpy(stpcpy(end, label->name) + 1, label->value) + 1;
		count++;
	}
	return labels_new(strings, (size_t)(end - strings), count);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (streq(name, names[i]))
			return true;
	return false;
}

int label_check_known(const struct label_rules *rules, const char *name, struct error *error)
{
	const char *names[1 + NAME_KINDS + LABEL_NAMES_MAX] = { "cgroup" };
	struct error list = { "" };
	size_t count = 1 + NAME_KINDS;

	memcpy(names + 1, name_labels, sizeof(name_labels));
	for (size_t i = 0; rules && i < rules->name_count; i++)
		if (!is_among(rules->names[i], name_labels, NAME_KINDS))
			names[count++] = rules->names[i];
	if (is_among(name, names, count))
		return 0;
	while (count-- > 0)
		error_prepend(&list, "%s%s", names[count], list.text[0] ? ", " : "");
	return error_set(error, -EINVAL, "there is no label %s; there are %s", name, list.text);
}
