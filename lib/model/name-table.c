/* SPDX-License-Identifier: MIT */
#include "model/name-table.h"

#include "common/escape.h"

static struct named_id *find(const struct name_table *table, const char *id)
{
	struct named_id *named = NULL;

	if (id)
		HASH_FIND_STR(table->by_id, id, named);
	return named;
}

static size_t size_of(const struct named_id *named)
{
	return sizeof(*named) + strlen(named->id) + labels_size(named->names);
}

static void forget(struct name_table *table, struct named_id *named)
{
	/* NOLINTBEGIN(clang-analyzer-core.NullDereference): table and list hold the same */
	HASH_DELETE(hh, table->by_id, named);
	DL_DELETE(table->by_need, named);
	/* NOLINTEND(clang-analyzer-core.NullDereference) */
	table->bytes -= size_of(named);
	free(named->names);
	free(named);
}

static struct named_id *add(struct name_table *table, const char *id)
{
	size_t length = strlen(id);
	auto_free struct named_id *named = calloc(1, sizeof(*named) + length + 1);

	if (!named)
		return NULL;
	if (HASH_COUNT(table->by_id) == NAMED_IDS_MAX && !table->keeps_all)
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
	table->bytes -= known ? size_of(known) : 0;
	SWAP(named->names, labels);
	table->bytes += size_of(named);
	named->first_seq = known ? known->first_seq : seq;
	named->serial = ++table->serial;
	need(table, named, seq, clock_ns);
	return known ? 0 : (ssize_t)size_of(named);
}

void name_table_find(const struct name_table *table, const struct labels *labels,
		     struct named_id *found[ID_LABELS])
{
	static const char *const id_labels[ID_LABELS] = { "container_id", "pod_uid" };

	for (size_t i = 0; i < ID_LABELS; i++) {
		const char *id = labels_value(labels, id_labels[i]);

		found[i] = find(table, id) ?: table->fallback ? find(table->fallback, id) : NULL;
	}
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

static bool save_text(struct bytes *saved, const char *text, bool unescapes)
{
	char *end = (char *)bytes_reserve(saved, strlen(text) + 1);

	if (!end)
		return false;
	stpcpy(end, text);
	if (unescapes)
		unescape_name(end);
	saved->size += strlen(end) + 1;
	return true;
}

int name_table_save(const struct name_table *table, uint64_t first_seq, uint64_t last_seq,
		    struct bytes *saved)
{
	const struct named_id *named = table->by_need ? table->by_need->prev : NULL;
	bool fits = true;

	for (; fits && named && named->needed_seq >= first_seq;
	     named = named == table->by_need ? NULL : named->prev) {
		if (named->first_seq > last_seq)
			continue;
		fits = save_text(saved, named->id, false);
		for (size_t kind = 0; fits && kind < NAME_KINDS; kind++)
			fits = save_text(saved, labels_value(named->names, name_labels[kind]) ?: "",
					 true);
	}
	return fits ? 0 : -ENOMEM;
}

static bool is_news(const struct name_table *table, const char *id, const struct names *names)
{
	const struct named_id *named = find(table, id);
	auto_free struct labels *labels = named ? labels_from_names(names) : NULL;

	for (size_t kind = 0; labels && kind < NAME_KINDS; kind++)
		if (!streq(labels_value(labels, name_labels[kind]) ?: "",
			   labels_value(named->names, name_labels[kind]) ?: ""))
			return true;
	return !labels;
}

int name_table_load(struct name_table *table, const struct bytes *saved, uint64_t seq)
{
	struct scanner scanner = scanner_of(saved);

	while (scanner.next != scanner.end) {
		const char *id = get_text(&scanner);
		struct names names;

		for (size_t kind = 0; kind < NAME_KINDS; kind++)
			names.values[kind] = get_text(&scanner);
		if (scanner.damaged || strlen(id) > NAME_VALUE_MAX)
			return -EBADMSG;
		if (is_news(table, id, &names) && name_table_put(table, id, &names, seq, 0) < 0)
			return -ENOMEM;
	}
	return 0;
}
