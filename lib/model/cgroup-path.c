/* SPDX-License-Identifier: MIT */
#include "model/cgroup-path.h"

#include "common/escape.h"

static struct cgroup_path *path_new(const struct cgroup_path *parent, const char *name)
{
	size_t prefix = parent && parent->depth > 0 ? parent->length : 0;
	struct cgroup_path *path =
		calloc(1, sizeof(*path) + prefix + 1 + ESCAPED_SIZE(strlen(name)));

	if (!path)
		return NULL;
	if (prefix)
		memcpy(path->text, parent->text, prefix);
	path->text[prefix] = '/';
	path->name_offset = prefix + 1;
	path->length = prefix + 1 + escape_name(name, path->text + prefix + 1);
	path->depth = parent ? parent->depth + 1 : 0;
	return realloc(path, sizeof(*path) + path->length + 1) ?: path;
}

struct cgroup_path *cgroup_path_get(struct path_table *table, const struct cgroup_path *parent,
				    const char *name)
{
	auto_free struct cgroup_path *fresh = path_new(parent, name);
	struct cgroup_path *known;

	if (!fresh)
		return NULL;
	HASH_FIND(hh, table->by_text, fresh->text, fresh->length, known);
	if (known)
		return cgroup_path_ref(known);
	HASH_ADD_KEYPTR(hh, table->by_text, fresh->text, fresh->length, fresh);
	if (!fresh->hh.tbl)
		return NULL;
	fresh->table = table;
	table->bytes += sizeof(*fresh) + fresh->length;
	return cgroup_path_ref(TAKE(fresh));
}

struct cgroup_path *cgroup_path_ref(struct cgroup_path *path)
{
	path->references++;
	return path;
}

void cgroup_path_unref(struct cgroup_path *path)
{
	if (!path || --path->references > 0)
		return;
	HASH_DELETE(hh, path->table->by_text, path);
	path->table->bytes -= sizeof(*path) + path->length;
	free(path->labels);
	free(path->removed_totals);
	free(path);
}

static bool labels_are_stale(const struct cgroup_path *path)
{
	struct named_id *found[ID_LABELS];

	if (!path->labels || path->labels_generation != path->table->rules_generation)
		return true;
	if (path->names_serial == path->table->names.serial)
		return false;
	name_table_find(&path->table->names, path->labels, found);
	for (size_t i = 0; i < ID_LABELS; i++)
		if (found[i] && found[i]->serial > path->names_serial)
			return true;
	return false;
}

static struct labels *make_labels(const struct path_table *table, const char *text)
{
	struct labels *labels = labels_from_path(table->rules, text);
	struct named_id *found[ID_LABELS] = { NULL };

	if (labels)
		name_table_find(&table->names, labels, found);
	for (size_t i = 0; labels && i < ID_LABELS; i++) {
		auto_free struct labels *fewer = found[i] ? labels : NULL;

		if (fewer)
			labels = labels_join(fewer, found[i]->names);
	}
	return labels;
}

const struct labels *cgroup_path_labels(struct cgroup_path *path)
{
	static const struct labels none;

	if (!path->table->rules)
		return &none;
	if (labels_are_stale(path)) {
		free(path->labels);
		path->labels = make_labels(path->table, path->text);
		path->labels_generation = path->table->rules_generation;
	}
	path->names_serial = path->table->names.serial;
	return path->labels;
}

const char *cgroup_path_label(struct cgroup_path *path, const char *name)
{
	const struct labels *labels;

	if (streq(name, "cgroup"))
		return path->text;
	labels = cgroup_path_labels(path);
	return labels ? labels_value(labels, name) ?: "" : NULL;
}

int cgroup_path_compare(const struct cgroup_path *a, const struct cgroup_path *b)
{
	const unsigned char *x = (const unsigned char *)a->text,
			    *y = (const unsigned char *)b->text;

	while (*x && *x == *y)
		x++, y++;
	/* A slash goes before every printable character. */
	return (*x == '/' ? 1 : *x) - (*y == '/' ? 1 : *y);
}

static void unlist(struct cgroup_path *path)
{
	if (!path->prev)
		return;
	DL_DELETE(path->table->unused, path);
	path->prev = NULL;
	path->table->unused_count--;
	cgroup_path_unref(path);
}

void cgroup_path_enter(struct cgroup_path *path)
{
	path->live_count++;
	unlist(path);
}

void cgroup_path_leave(struct cgroup_path *path, uint64_t clock_ns)
{
	if (--path->live_count > 0 || !path->removed_totals)
		return;
	path->unused_since_ns = clock_ns;
	DL_APPEND(path->table->unused, path);
	path->table->unused_count++;
	cgroup_path_ref(path);
}

void cgroup_path_clear(struct cgroup_path *path)
{
	free(TAKE(path->removed_totals));
	unlist(path);
}

void cgroup_path_clear_below(const struct cgroup_path *above)
{
	struct cgroup_path *path, *next;

	DL_FOREACH_SAFE(above->table->unused, path, next)
		if (cgroup_path_is_above(above, path->text))
			cgroup_path_clear(path);
}

void path_table_expire(struct path_table *table, uint64_t before_ns, size_t keep)
{
	struct cgroup_path *path, *next;

	DL_FOREACH_SAFE(table->unused, path, next) {
		if (table->unused_count <= keep && path->unused_since_ns >= before_ns)
			return;
		cgroup_path_clear(path);
	}
}
