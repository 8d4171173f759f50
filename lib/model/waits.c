/* SPDX-License-Identifier: MIT */
#include "model/waits.h"

#include "model/cgroup-path.h"

const char *pair_holder_text(const struct pair *pair)
{
	static const char *const words[] = {
		[HOLDER_IDLE] = "idle",
		[HOLDER_UNKNOWN] = "unknown",
		[HOLDER_OTHER] = "other",
	};

	return pair->kind == HOLDER_CGROUP ? pair->holder.path->text : words[pair->kind];
}

static uint32_t *index_entry(const struct pair_table *table, const struct pair *key)
{
	uint64_t hash = (key->waiter.number * UINT64_C(0xff51afd7ed558ccd) + key->holder.number +
			 key->kind) *
			UINT64_C(0x9e3779b97f4a7c15);

	for (size_t i = hash >> 32;; i++) {
		uint32_t *entry = &table->index[i & (2 * table->capacity - 1)];
		const struct pair *pair = *entry ? &table->pairs[*entry - 1] : NULL;

		if (!pair || (pair->waiter.number == key->waiter.number &&
			      pair->holder.number == key->holder.number && pair->kind == key->kind))
			return entry;
	}
}

struct pair *pair_find(const struct pair_table *table, const struct pair *key)
{
	uint32_t entry = table->count ? *index_entry(table, key) : 0;

	return entry ? &table->pairs[entry - 1] : NULL;
}

static bool grow(struct pair_table *table)
{
	size_t capacity = MAX(4 * table->capacity, (size_t)64);
	uint32_t *index = calloc(2 * capacity, sizeof(*index));
	struct pair *pairs = index ? reallocarray(table->pairs, capacity, sizeof(*pairs)) : NULL;

	if (!pairs) {
		free(index);
		return false;
	}
	free(table->index);
	*table = (struct pair_table){ pairs, table->count, capacity, index };
	for (uint32_t i = 0; i < table->count; i++)
		*index_entry(table, &pairs[i]) = i + 1;
	return true;
}

struct pair *pair_insert(struct pair_table *table, const struct pair *pair)
{
	if (table->count == table->capacity && !grow(table))
		return NULL;
	*index_entry(table, pair) = (uint32_t)table->count + 1;
	table->pairs[table->count] = *pair;
	return &table->pairs[table->count++];
}

void pair_table_clear(struct pair_table *table)
{
	free(table->pairs);
	free(table->index);
	*table = (struct pair_table){ 0 };
}

void pair_table_clear_paths(struct pair_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		cgroup_path_unref(table->pairs[i].waiter.path);
		cgroup_path_unref(table->pairs[i].holder.path);
	}
	pair_table_clear(table);
}
