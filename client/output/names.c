/* SPDX-License-Identifier: MIT */
#include "output/names.h"

#include "common/suggest.h"
#include "output/short-name.h"
#include "util/terminal.h"

#define CANDIDATES_LISTED 8

struct name {
	const char *path;
	char *shown_path, *short_name; /* as the terminal has them */
};

void names_clear(struct names *names)
{
	for (size_t i = 0; i < names->count; i++) {
		free(names->items[i].shown_path);
		free(names->items[i].short_name);
	}
	free(names->items);
	*names = (struct names){ 0 };
}

static int compare_entries(const void *left, const void *right)
{
	return strcmp(cgperf_row_cgroup((*(struct entry *const *)left)->row),
		      cgperf_row_cgroup((*(struct entry *const *)right)->row));
}

int names_build(struct names *names, const struct cgperf_snapshot *snapshot)
{
	auto_outline struct outline outline = { 0 };

	if (outline_build(&outline, snapshot, &(struct outline_options){ .flat = true }) < 0)
		return -ENOMEM;
	names->items = calloc(outline.count + 1, sizeof(*names->items));
	if (!names->items)
		return -ENOMEM;
	qsort(outline.lines, outline.count, sizeof(struct entry *), compare_entries);
	for (size_t i = 0; i < outline.count; i++) {
		struct name *name = &names->items[names->count];

		/* A path has a row for each of its lives. */
		if (i > 0 && compare_entries(&outline.lines[i - 1], &outline.lines[i]) == 0)
			continue;
		names->count++;
		name->path = cgperf_row_cgroup(outline.lines[i]->row);
		name->shown_path = terminal_format("%s", name->path);
		name->short_name = entry_short_name(outline.lines[i], true);
		if (!name->shown_path || !name->short_name)
			return -ENOMEM;
	}
	return 0;
}

static bool answers_to(const struct name *name, const char *shown)
{
	size_t length = strlen(name->shown_path), tail = strlen(shown);

	return streq(name->short_name, shown) ||
	       (tail < length && name->shown_path[length - tail - 1] == '/' &&
		streq(name->shown_path + length - tail, shown));
}

static int refuse_unknown(const struct names *names, const char *shown, struct error *error)
{
	struct suggestion suggestion = { .typed = shown };

	for (size_t i = 0; i < names->count; i++) {
		const struct name *name = &names->items[i];

		suggestion_offer(&suggestion, name->short_name[0] == '/'
						      ? strrchr(name->shown_path, '/') + 1
						      : name->short_name);
	}
	return error_set(error, -ENOENT, "no cgroup is called \"%s\"%s%s", shown,
			 *suggestion.nearest ? "; the nearest is " : "", suggestion.nearest);
}

int names_find(const struct names *names, const char *typed, const char **path, struct error *error)
{
	auto_free char *shown = terminal_format("%s", typed);
	struct error candidates = { "" };
	const char *found = NULL;
	size_t count = 0;

	if (!shown)
		return error_no_memory(error);
	for (size_t i = 0; i < names->count; i++) {
		if (!answers_to(&names->items[i], shown))
			continue;
		found = names->items[i].path;
		if (++count <= CANDIDATES_LISTED)
			error_format(&candidates, "%s%s%s", candidates.text, count > 1 ? ", " : "",
				     found);
	}
	if (count == 0)
		return error ? refuse_unknown(names, shown, error) : -ENOENT;
	if (count > 1)
		return error_set(error, -ENOTUNIQ, "%zu cgroups are called \"%s\": %s%s", count,
				 shown, candidates.text, count > CANDIDATES_LISTED ? ", ..." : "");
	*path = found;
	return 0;
}

static int compare_with_path(const void *path, const void *name)
{
	return strcmp(path, ((const struct name *)name)->path);
}

const char *names_shorten(const struct names *names, const char *path)
{
	const struct name *name =
		bsearch(path, names->items, names->count, sizeof(*name), compare_with_path);
	const char *found;

	if (!name || name->short_name[0] == '/')
		return path;
	return names_find(names, name->short_name, &found, NULL) == 0 ? name->short_name : path;
}
