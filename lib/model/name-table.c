/* SPDX-License-Identifier: MIT */
#include "model/name-table.h"

static struct named_id *find(const struct name_table *table, const char *id)
{
	struct named_id *named = NULL;

	if (id)
		HASH_FIND_STR(table->by_id, id, named);
	return named;
}

static void forget(struct name_table *table, struct named_id *named)
{
	/* NOLINTBEGIN(clang-analyzer-core.NullDereference): table and list hold the same */
	HASH_DELETE(hh, table->by_id, named);
	DL_DELETE(table->by_need, named);
	/* NOLINTEND(clang-analyzer-core.NullDereference) */
	free(named->names);
	free(named);
}

static struct named_id *add(struct name_table *table, const char *id)
{
	size_t length = strlen(id);
	auto_free struct named_id *named = calloc(1, sizeof(*named) + length + 1);

	if (!named)
		return NULL;
	if (HASH_COUNT(table->by_id) == NAMED_IDS_MAX)
		forget(table, table->by_need);
	memcpy(named->id, id, length + 1);
	HASH_ADD_KEYPTR(hh, table->by_id, named->id, length, named);
	if (!named->hh.tbl)
		return NULL;
	DL_APPEND(table->by_need, named);
	return TAKE(named);
}

static void need(struct name_table *table, struct named_id *named, uint64_t seq, uint64_t clock_ns)
{
	named->needed_seq = seq;
	named->needed_ns = clock_ns;
	DL_DELETE(table->by_need, named);
	DL_APPEND(table->by_need, named);
}

ssize_t name_table_put(struct name_table *table, const char *id, const struct names *names,
		       uint64_t seq, uint64_t clock_ns)
{
	auto_free struct labels *labels = labels_from_names(names);
	struct named_id *known = find(table, id);
	struct named_id *named = labels ? known ?: add(table, id) : NULL;

	if (!named)
		return -ENOMEM;
	SWAP(named->names, labels);
	named->serial = ++table->serial;
	need(table, named, seq, clock_ns);
	return known ? 0 : (ssize_t)(sizeof(*named) + strlen(id) + labels_size(named->names));
}

void name_table_find(const struct name_table *table, const struct labels *labels,
		     struct named_id *found[ID_LABELS])
{
	found[0] = find(table, labels_value(labels, "container_id"));
	found[1] = find(table, labels_value(labels, "pod_uid"));
}

void name_table_need(struct name_table *table, const struct labels *labels, uint64_t seq,
		     uint64_t clock_ns)
{
	struct named_id *found[ID_LABELS];

	name_table_find(table, labels, found);
	for (size_t i = 0; i < ID_LABELS; i++)
		if (found[i])
			need(table, found[i], seq, clock_ns);
}

void name_table_expire(struct name_table *table, uint64_t seq, uint64_t clock_ns)
{
	struct named_id *named, *next;

	DL_FOREACH_SAFE(table->by_need, named, next) {
		if (named->needed_seq >= seq || named->needed_ns >= clock_ns)
			return;
		forget(table, named);
	}
}
