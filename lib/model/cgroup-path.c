/* SPDX-License-Identifier: MIT */
#include "model/cgroup-path.h"

#include "common/escape.h"

static struct place *place_new(const struct place *parent, const char *name)
{
	size_t prefix = parent && parent->depth > 0 ? parent->path_length : 0;
	struct place *place = calloc(1, sizeof(*place) + prefix + 1 + ESCAPED_SIZE(strlen(name)));

	if (!place)
		return NULL;
	if (prefix)
		memcpy(place->path, parent->path, prefix);
	place->path[prefix] = '/';
	place->name_offset = prefix + 1;
	place->path_length = prefix + 1 + escape_name(name, place->path + prefix + 1);
	place->depth = parent ? parent->depth + 1 : 0;
	return realloc(place, sizeof(*place) + place->path_length + 1) ?: place;
}

struct place *place_get(struct place_table *table, const struct place *parent, const char *name)
{
	auto_free struct place *fresh = place_new(parent, name);
	struct place *known;

	if (!fresh)
		return NULL;
	HASH_FIND(hh, table->by_path, fresh->path, fresh->path_length, known);
	if (known)
		return place_ref(known);
	HASH_ADD_KEYPTR(hh, table->by_path, fresh->path, fresh->path_length, fresh);
	if (!fresh->hh.tbl)
		return NULL;
	fresh->table = table;
	return place_ref(TAKE(fresh));
}

struct place *place_ref(struct place *place)
{
	place->references++;
	return place;
}

void place_unref(struct place *place)
{
	if (!place || --place->references > 0)
		return;
	HASH_DELETE(hh, place->table->by_path, place);
	free(place->labels);
	free(place->carried);
	free(place);
}

const struct labels *place_labels(struct place *place)
{
	static const struct labels none;

	if (!place->table->rules)
		return &none;
	if (!place->labels || place->labels_generation != place->table->rules_generation) {
		free(place->labels);
		place->labels = labels_from_path(place->table->rules, place->path);
		place->labels_generation = place->table->rules_generation;
	}
	return place->labels;
}

const char *place_name(const struct place *place)
{
	return place->path + place->name_offset;
}

int place_compare(const struct place *a, const struct place *b)
{
	const unsigned char *x = (const unsigned char *)a->path,
			    *y = (const unsigned char *)b->path;

	while (*x && *x == *y)
		x++, y++;
	/* A slash goes before every printable character. */
	return (*x == '/' ? 1 : *x) - (*y == '/' ? 1 : *y);
}

static void end_vacancy(struct place *place)
{
	if (!place->prev)
		return;
	DL_DELETE(place->table->vacant, place);
	place->prev = NULL;
	place->table->vacant_count--;
	place_unref(place);
}

void place_enter(struct place *place)
{
	place->tenants++;
	end_vacancy(place);
}

void place_leave(struct place *place, uint64_t clock_ns)
{
	if (--place->tenants > 0 || !place->carried)
		return;
	place->vacated_ns = clock_ns;
	DL_APPEND(place->table->vacant, place);
	place->table->vacant_count++;
	place_ref(place);
}

void place_clear(struct place *place)
{
	free(TAKE(place->carried));
	end_vacancy(place);
}

void place_table_expire(struct place_table *table, uint64_t before_ns, size_t keep)
{
	struct place *place, *next;

	DL_FOREACH_SAFE(table->vacant, place, next) {
		if (table->vacant_count <= keep && place->vacated_ns >= before_ns)
			return;
		place_clear(place);
	}
}
