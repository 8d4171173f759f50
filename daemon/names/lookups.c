/* SPDX-License-Identifier: MIT */
#include "names/lookups.h"

#include "common/hash.h"

struct lookup {
	UT_hash_handle hh;
	struct lookup **list, *prev, *next; /* waiting, gone, or NULL */
	uint64_t since_ns;		    /* in that list */

	char *values; /* one after another, each with its NUL; NULL if it has none yet */
	uint32_t owner, rank;
	uint32_t files; /* that have it now */

	uint32_t user; /* of the first cgroup that had the id */
	bool asked;
	char id[NAME_ID_SIZE];
};

/* A user's files name only that user's cgroups. */
static bool is_named(const struct lookup *entry)
{
	return entry->values && (entry->owner == OWNER_SYSTEM || entry->owner == entry->user);
}

static void move(struct lookup_table *table, struct lookup *entry, struct lookup **list,
		 uint64_t now)
{
	if (entry->list == list)
		return;
	if (entry->list)
		DL_DELETE(*entry->list, entry);
	if (list)
		DL_APPEND(*list, entry);
	table->waiting_count += list == &table->waiting;
	table->waiting_count -= entry->list == &table->waiting;
	entry->list = list;
	entry->since_ns = now;
}

static void drop(struct lookup_table *table, struct lookup *entry)
{
	move(table, entry, NULL, 0);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): what is in a list is in the table */
	HASH_DEL(table->by_id, entry);
	table->count--;
	free(entry->values);
	free(entry);
}

static void put_in_its_list(struct lookup_table *table, struct lookup *entry, uint64_t now)
{
	if (entry->asked && !is_named(entry))
		move(table, entry, &table->waiting, now);
	else
		move(table, entry, entry->files ? NULL : &table->gone, now);
}

static void give_up_oldest(struct lookup_table *table)
{
	struct lookup *entry = table->waiting;

	table->failures++;
	entry->asked = false;
	if (entry->files)
		move(table, entry, NULL, 0);
	else
		drop(table, entry);
}

static struct lookup *find(struct lookup_table *table, const char *id)
{
	struct lookup *entry;

	HASH_FIND_STR(table->by_id, id, entry);
	return entry;
}

static struct lookup *add(struct lookup_table *table, const char *id, size_t limit)
{
	struct lookup *entry;

	if (table->count - table->waiting_count >= limit && table->gone)
		drop(table, table->gone);
	entry = table->count - table->waiting_count < limit ? calloc(1, sizeof(*entry)) : NULL;
	if (!entry)
		return NULL;
	snprintf(entry->id, sizeof(entry->id), "%s", id);
	HASH_ADD_STR(table->by_id, id, entry);
	if (!entry->hh.tbl)
		free(TAKE(entry));
	table->count += entry != NULL;
	return entry;
}

static void publish(struct lookup_table *table, struct lookup *entry)
{
	const char *value = entry->values;
	struct names names;

	if (!entry->asked || !is_named(entry))
		return;
	for (size_t i = 0; i < NAME_KINDS; i++, value = strchr(value, '\0') + 1)
		names.values[i] = value;
	table->publish(table->userdata, entry->id, &names);
}

void lookups_ask(struct lookup_table *table, const char *id, uint32_t user, uint64_t now)
{
	struct lookup *entry = find(table, id) ?: add(table, id, SIZE_MAX);

	if (!entry)
		return;
	if (!entry->asked) {
		entry->asked = true;
		entry->user = user;
		table->lookups++;
	}
	put_in_its_list(table, entry, now);
	publish(table, entry);
	if (table->waiting_count > NAME_WAITING_MAX)
		give_up_oldest(table);
}

bool lookups_has(struct lookup_table *table, const char *id)
{
	const struct lookup *entry = find(table, id);

	return entry && entry->asked;
}

static bool is_better(const struct lookup *entry, const struct name_report *report)
{
	if (!entry->values)
		return true;
	if (report->owner == entry->owner)
		return report->rank <= entry->rank;
	return report->owner == OWNER_SYSTEM ||
	       (entry->asked && !is_named(entry) && report->owner == entry->user);
}

static void set_names(struct lookup *entry, const struct name_report *report)
{
	char packed[sizeof(report->record.values)], *end = packed, *values;

	for (size_t i = 0; i < NAME_KINDS; i++)
		end = stpcpy(end, report->record.values[i]) + 1;
	values = malloc((size_t)(end - packed));
	if (!values)
		return;
	free(entry->values);
	entry->values = memcpy(values, packed, (size_t)(end - packed));
	entry->owner = report->owner;
	entry->rank = report->rank;
}

void lookups_take(struct lookup_table *table, const struct name_report *report, uint64_t now)
{
	struct lookup *entry = find(table, report->record.id);

	if (!entry && report->kind == REPORT_FOUND)
		entry = add(table, report->record.id, name_ids_max(report->owner));
	if (!entry)
		return;
	if (report->kind == REPORT_FOUND)
		entry->files++;
	else if (entry->files)
		entry->files--;
	if (report->kind == REPORT_FOUND && is_better(entry, report)) {
		set_names(entry, report);
		publish(table, entry);
	}
	put_in_its_list(table, entry, now);
}

void lookups_restart(struct lookup_table *table, uint64_t now)
{
	for (struct lookup *entry = table->by_id; entry; entry = entry->hh.next) {
		entry->files = 0;
		put_in_its_list(table, entry, now);
	}
}

void lookups_give_up(struct lookup_table *table, uint64_t now)
{
	while (table->waiting && now - table->waiting->since_ns >= NAME_WAIT_NS)
		give_up_oldest(table);
}

void lookups_expire(struct lookup_table *table, uint64_t before_ns)
{
	while (table->gone && table->gone->since_ns < before_ns)
		drop(table, table->gone);
}

void lookups_clear(struct lookup_table *table)
{
	while (table->by_id)
		drop(table, table->by_id);
}
