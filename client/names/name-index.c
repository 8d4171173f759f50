/* SPDX-License-Identifier: MIT */
#include "names/name-index.h"

#include "common/suggest.h"
#include "names/short-name.h"
#include "util/terminal.h"

#define CANDIDATES_LISTED 8

struct indexed_cgroup {
	char *path;
	char *shown_path, *forms[NAME_FORMS]; /* as the terminal has them */
	size_t extent;
};

/* A short name, and the only cgroup that answers to it, or NULL. */
struct claim {
	const char *name;
	const struct indexed_cgroup *owner;
};

static void clear_cgroup(struct indexed_cgroup *cgroup)
{
	free(cgroup->path);
	free(cgroup->shown_path);
	for (enum name_form form = 0; form < NAME_FORMS; form++)
		free(cgroup->forms[form]);
}

void name_index_clear(struct name_index *names)
{
	for (size_t i = 0; i < names->count; i++)
		clear_cgroup(&names->items[i]);
	free(names->items);
	free(names->claims);
	*names = (struct name_index){ 0 };
}

void name_index_add(struct name_index *names, const struct cgperf_row *row)
{
	struct indexed_cgroup *cgroup;
	char name[SHORT_NAME_SIZE];

	if (!row || cgperf_row_cgroup(row)[0] != '/')
		return;
	if (!GROW(names->items, names->capacity, names->count + 1)) {
		names->out_of_memory = true;
		return;
	}
	cgroup = &names->items[names->count++];
	*cgroup = (struct indexed_cgroup){
		.path = strdup(cgperf_row_cgroup(row)),
		.shown_path = terminal_format("%s", cgperf_row_cgroup(row)),
		.extent = short_name_extent(row),
	};
	names->out_of_memory |= !cgroup->path || !cgroup->shown_path;
	for (enum name_form form = 0; form < NAME_FORMS; form++) {
		if (!*short_name(row, form, name))
			continue;
		cgroup->forms[form] = terminal_format("%s", name);
		names->out_of_memory |= !cgroup->forms[form];
	}
}

void name_index_add_all(struct name_index *names, const struct cgperf_snapshot *snapshot)
{
	for (size_t i = 0; snapshot && i < cgperf_snapshot_row_count(snapshot); i++)
		name_index_add(names, cgperf_snapshot_row(snapshot, i));
}

/* A cgroup starts with its path and a claim with its name, so this orders and finds both. */
static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const struct indexed_cgroup *find_path(const struct name_index *names, const char *path)
{
	return names->count ? bsearch(&path, names->items, names->count, sizeof(*names->items),
				      compare_texts)
			    : NULL;
}

static struct claim *find_claim(const struct name_index *names, const char *name)
{
	return bsearch(&name, names->claims, names->claim_count, sizeof(*names->claims),
		       compare_texts);
}

static void drop_repeats(struct name_index *names)
{
	size_t kept = 0;

	for (size_t i = 0; i < names->count; i++) {
		if (kept > 0 && streq(names->items[kept - 1].path, names->items[i].path))
			clear_cgroup(&names->items[i]);
		else
			names->items[kept++] = names->items[i];
	}
	names->count = kept;
}

/* Where the row did not tell, the name stands for the topmost cgroup that has it. */
static size_t find_extent(const struct name_index *names, const struct indexed_cgroup *cgroup)
{
	auto_free char *path = strdup(cgroup->path);

	for (char *slash = path; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
		const struct indexed_cgroup *above;

		*slash = '\0';
		above = find_path(names, path);
		if (above && above->forms[NAME_PLAIN] &&
		    streq(above->forms[NAME_PLAIN], cgroup->forms[NAME_PLAIN]))
			return strlen(path);
	}
	return strlen(cgroup->path);
}

/* A cgroup that inherited its name gets its path from the one that the name stands for. */
static int extend_forms(struct indexed_cgroup *cgroup)
{
	const char *rest = cgroup->path + cgroup->extent;

	for (enum name_form form = 0; *rest && form < NAME_FORMS; form++) {
		auto_free char *name = cgroup->forms[form];

		if (name && !(cgroup->forms[form] = terminal_format("%s%s", name, rest)))
			return -ENOMEM;
	}
	return 0;
}

static void list_claims(struct name_index *names)
{
	struct claim *claims = names->claims;
	size_t count = 0, kept = 0;

	for (struct indexed_cgroup *at = names->items; at < names->items + names->count; at++)
		for (enum name_form form = 0; form < NAME_FORMS; form++)
			if (at->forms[form])
				claims[count++] = (struct claim){ at->forms[form], at };
	qsort(claims, count, sizeof(*claims), compare_texts);
	for (size_t i = 0; i < count; i++) {
		if (kept == 0 || !streq(claims[kept - 1].name, claims[i].name))
			claims[kept++] = claims[i];
		else if (claims[kept - 1].owner != claims[i].owner)
			claims[kept - 1].owner = NULL;
	}
	names->claim_count = kept;
}

static void contest(struct name_index *names, const char *name, const struct indexed_cgroup *rival)
{
	struct claim *claim = find_claim(names, name);

	if (claim && claim->owner != rival)
		claim->owner = NULL;
}

/* The end of any path is a name too, and tables have words of their own. */
static void contest_claims(struct name_index *names)
{
	static const char *const words[] = { "system", "idle",	"unattributed",
					     "itself", "other", "unknown" };

	for (struct indexed_cgroup *at = names->items; at < names->items + names->count; at++)
		for (const char *end = at->shown_path; (end = strchr(end, '/'));)
			contest(names, ++end, at);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		contest(names, words[i], NULL);
}

int name_index_finish(struct name_index *names)
{
	names->claims = calloc(NAME_FORMS * names->count + 1, sizeof(*names->claims));
	if (names->out_of_memory || !names->claims)
		return -ENOMEM;
	if (names->count == 0)
		return 0;
	qsort(names->items, names->count, sizeof(*names->items), compare_texts);
	drop_repeats(names);
	for (struct indexed_cgroup *at = names->items; at < names->items + names->count; at++)
		if (at->forms[NAME_PLAIN] && !at->extent)
			at->extent = find_extent(names, at);
	for (size_t i = 0; i < names->count; i++)
		if (extend_forms(&names->items[i]) < 0)
			return -ENOMEM;
	list_claims(names);
	contest_claims(names);
	return 0;
}

const char *name_index_shorten(const struct name_index *names, const char *path)
{
	const struct indexed_cgroup *cgroup = find_path(names, path);

	for (enum name_form form = 0; cgroup && form < NAME_FORMS; form++)
		if (cgroup->forms[form] && find_claim(names, cgroup->forms[form])->owner)
			return cgroup->forms[form];
	return path;
}

static bool ends_in(const char *text, const char *end)
{
	size_t length = strlen(text), tail = strlen(end);

	return tail < length && text[length - tail - 1] == '/' && streq(text + length - tail, end);
}

static bool is_service_called(const char *name, const char *shown)
{
	return streq(skip_prefix(name, shown) ?: "", ".service");
}

static bool fits(const char *name, const char *shown, bool loosely)
{
	return loosely ? ends_in(name, shown) || is_service_called(name, shown)
		       : streq(name, shown);
}

static bool answers_to(const struct indexed_cgroup *cgroup, const char *shown, bool loosely)
{
	for (enum name_form form = 0; form < NAME_FORMS; form++)
		if (cgroup->forms[form] && fits(cgroup->forms[form], shown, loosely))
			return true;
	return ends_in(cgroup->shown_path, shown);
}

/* A service may be typed without its suffix. */
static void offer_name(struct suggestion *suggestion, const char *name)
{
	const char *suffix = strrchr(name, '.');
	char stem[SUGGESTION_SIZE];

	suggestion_offer(suggestion, name);
	if (!suffix || !streq(suffix, ".service") || strlen(name) >= sizeof(stem))
		return;
	snprintf(stem, sizeof(stem), "%.*s", (int)(suffix - name), name);
	suggestion_offer(suggestion, stem);
}

static int refuse_unknown(const struct name_index *names, const char *shown, struct error *error)
{
	struct suggestion suggestion = { .typed = shown };

	if (strpbrk(shown, "*?"))
		return error_set(error, -ENOENT,
				 "no cgroup is called \"%s\"; a name is not a glob, "
				 "but a path or the value of --label may be",
				 shown);
	for (size_t i = 0; i < names->count; i++)
		offer_name(&suggestion, names->items[i].forms[NAME_PLAIN]
						?: strrchr(names->items[i].shown_path, '/') + 1);
	if (2 * suggestion.distance > strlen(shown))
		*suggestion.nearest = '\0';
	return error_set(error, -ENOENT, "no cgroup is called \"%s\"%s%s", shown,
			 *suggestion.nearest ? "; the nearest is " : "", suggestion.nearest);
}

static int find_among(const struct name_index *names, const char *shown, bool loosely,
		      const char **path, struct error *error)
{
	struct error candidates = { "" };
	const char *found = NULL;
	size_t count = 0;

	for (size_t i = 0; i < names->count; i++) {
		if (!answers_to(&names->items[i], shown, loosely))
			continue;
		found = names->items[i].path;
		if (++count <= CANDIDATES_LISTED)
			error_format(&candidates, "%s%s%s", candidates.text, count > 1 ? ", " : "",
				     name_index_shorten(names, found));
	}
	if (count == 0)
		return -ENOENT;
	if (count > 1)
		return error_set(error, -ENOTUNIQ, "%zu cgroups are called \"%s\": %s%s", count,
				 shown, candidates.text, count > CANDIDATES_LISTED ? ", ..." : "");
	*path = found;
	return 0;
}

int name_index_find(const struct name_index *names, const char *typed, const char **path,
		    struct error *error)
{
	auto_free char *shown = terminal_format("%s", typed);
	int r;

	if (!shown)
		return error_no_memory(error);
	r = find_among(names, shown, false, path, error);
	if (r == -ENOENT)
		r = find_among(names, shown, true, path, error);
	return r == -ENOENT ? refuse_unknown(names, shown, error) : r;
}
