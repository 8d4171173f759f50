/* SPDX-License-Identifier: MIT */
#include "history/catalog.h"

#include <errno.h>

#include "common/escape.h"
#include "history/blame.h"

#define FREE_COST 300
#define SCAN_COST 10

static void entry_free(struct cgroup_entry *entry)
{
	if (!entry)
		return;
	cgroup_path_unref(entry->path);
	free(entry->totals);
	free(entry->sums);
	free(entry);
}

DEFINE_CLEANUP(struct cgroup_entry *, entry_free)

static struct cgroup_entry *entry_new(struct catalog *catalog, uint32_t slot, size_t columns)
{
	CLEANUP(entry_free) struct cgroup_entry *entry = calloc(1, sizeof(*entry));

	if (!entry || !GROW(catalog->by_slot, catalog->slot_capacity, slot + 1))
		return NULL;
	while (catalog->slot_count <= slot)
		catalog->by_slot[catalog->slot_count++] = NULL;
	entry->slot = slot;
	entry->totals = calloc(MAX(columns, 1), sizeof(uint64_t));
	return entry->totals ? TAKE(entry) : NULL;
}

static struct cgroup_entry *in_slot(const struct catalog *catalog, uint32_t slot)
{
	return slot < catalog->slot_count ? catalog->by_slot[slot] : NULL;
}

int catalog_release(struct catalog *catalog, int64_t *budget)
{
	while (catalog->count > 0) {
		if (!budget_spend(budget, FREE_COST))
			return -EAGAIN;
		entry_free(catalog->entries[--catalog->count]);
	}
	if (process_sums_release(&catalog->processes, budget) < 0)
		return -EAGAIN;
	for (uint32_t slot = 0; slot < SLOT_ROOT; slot++)
		entry_free(in_slot(catalog, slot));
	pair_table_clear_paths(&catalog->waits);
	event_set_unref(catalog->columns);
	free(catalog->by_slot);
	free(catalog->entries);
	*catalog = (struct catalog){ .paths = catalog->paths };
	return 0;
}

/* A change of columns. Room is made everywhere first, so that it happens whole or not at all. */
struct remap {
	size_t old_count, count;
	int source[COLUMNS_MAX]; /* each column's old index, or negative if it starts from 0 */
	bool making_room;
};

static void move_values(const struct remap *remap, char *values, size_t size)
{
	char old[COLUMNS_MAX * sizeof(struct amount)];

	memcpy(old, values, remap->old_count * size);
	memset(values, 0, remap->count * size);
	for (size_t i = 0; i < remap->count; i++)
		if (remap->source[i] >= 0)
			memcpy(values + i * size, old + (size_t)remap->source[i] * size, size);
}

static bool remap_array(const struct remap *remap, void *array_at, size_t size)
{
	char *values = *(char **)array_at;

	if (values && remap->making_room)
		return grow_array(array_at, &(size_t){ remap->old_count }, remap->count, size);
	if (values)
		move_values(remap, values, size);
	return true;
}

static bool remap_all(struct catalog *catalog, const struct remap *remap)
{
	struct cgroup_path *path = catalog->keeps_paths ? catalog->paths->by_text : NULL;

	for (size_t i = 0; i < SLOT_ROOT + catalog->count; i++) {
		struct cgroup_entry *entry =
			i < SLOT_ROOT ? catalog->by_slot[i] : catalog->entries[i - SLOT_ROOT];

		if (!remap_array(remap, &entry->totals, sizeof(uint64_t)) ||
		    !remap_array(remap, &entry->sums, sizeof(struct amount)))
			return false;
	}
	for (; path; path = path->hh.next)
		if (!remap_array(remap, &path->removed_totals, sizeof(uint64_t)))
			return false;
	return true;
}

static int change_columns(struct catalog *catalog, const struct block *block)
{
	struct remap remap = { .count = block->columns->count, .making_room = true };

	if (catalog->columns)
		remap.old_count = catalog->columns->count;
	for (size_t i = 0; i < remap.count; i++)
		remap.source[i] = catalog->restarts != block->restarts
					  ? -1
					  : event_set_find_name(catalog->columns,
								block->columns->events[i].name);
	if (!remap_all(catalog, &remap))
		return -ENOMEM;
	remap.making_room = false;
	remap_all(catalog, &remap);
	move_values(&remap, (char *)catalog->states, sizeof(struct column_state));

	event_set_unref(catalog->columns);
	catalog->columns = event_set_ref(block->columns);
	catalog->restarts = block->restarts;
	return 0;
}

int catalog_enter_block(struct catalog *catalog, const struct block *block)
{
	for (uint32_t slot = 0; slot < SLOT_ROOT; slot++) {
		struct cgroup_entry *owner = in_slot(catalog, slot) ?: entry_new(catalog, slot, 0);

		if (!owner)
			return -ENOMEM;
		catalog->by_slot[slot] = owner;
	}
	if ((catalog->columns != block->columns || catalog->restarts != block->restarts) &&
	    change_columns(catalog, block) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < block->columns->count; i++)
		catalog->states[i].measured = block->measured[i];
	catalog->heading.tells_idle = block->tells_idle;
	catalog->heading.seq = block->first_seq - 1;
	return 0;
}

static void forget_ended(struct catalog *catalog)
{
	size_t kept = 0;

	for (size_t i = 0; i < catalog->count; i++)
		if (catalog->entries[i]->ended)
			entry_free(catalog->entries[i]);
		else
			catalog->entries[kept++] = catalog->entries[i];
	catalog->count = kept;
	catalog->ended_count = 0;
}

void catalog_begin_record(struct catalog *catalog, const struct record *record, int64_t *budget)
{
	catalog->clock_ns += record->length_ns;
	memset(catalog->imbalance, 0, sizeof(catalog->imbalance));
	if (catalog->heading.seq >= catalog->heading.first_seq)
		return;

	catalog->heading.interval_ns = catalog->heading.gap_ns = 0;
	catalog->heading.has_processes = true;
	catalog->elapsed_ns = catalog->counted_ns = 0;
	for (size_t i = 0; i < catalog->columns->count; i++)
		catalog->states[i].intervals = 0;
	if (catalog->ended_count == 0)
		return;
	*budget -= (int64_t)(catalog->count * SCAN_COST + catalog->ended_count * FREE_COST);
	forget_ended(catalog);
}

void catalog_end_record(struct catalog *catalog, const struct block *block,
			const struct record *record)
{
	struct snapshot_heading *heading = &catalog->heading;

	heading->seq++;
	heading->time_ns = record->time_ns;
	heading->cpus = record->cpus;
	heading->has_processes &= block->has_processes;
	heading->interval_ns += record->length_ns;
	heading->gap_ns += record->gap_ns;
	catalog->elapsed_ns += record->elapsed_ns;
	for (size_t i = 0; i < block->stored_count; i++)
		catalog->states[block->stored[i]].intervals++;
}

static int add(struct catalog *catalog, const struct change *change)
{
	struct cgroup_entry *parent = catalog->count ? in_slot(catalog, change->parent_slot) : NULL;
	bool is_root = catalog->count == 0 && change->slot == SLOT_ROOT && !change->name[0];
	CLEANUP(entry_free) struct cgroup_entry *entry = NULL;

	if (!is_root && (!parent || !parent->path || !change->name[0]))
		return -EBADMSG;
	entry = entry_new(catalog, change->slot, catalog->columns->count);
	if (!entry || !GROW(catalog->entries, catalog->capacity, catalog->count + 1))
		return -ENOMEM;
	entry->path = cgroup_path_get(catalog->paths, parent ? parent->path : NULL, change->name);
	if (!entry->path)
		return -ENOMEM;
	if (catalog->keeps_paths)
		cgroup_path_enter(entry->path);
	if (parent)
		parent->children++;
	entry->parent = parent;
	entry->id = change->id;
	entry->serial = ++catalog->serials;
	catalog->sorted = false;
	catalog->entries[catalog->count++] = catalog->by_slot[change->slot] = TAKE(entry);
	return 0;
}

/* Its series goes with it: the path that it leaves is forgotten at once. */
static int move(struct catalog *catalog, struct cgroup_entry *entry, const char *name)
{
	struct cgroup_path *path = cgroup_path_get(catalog->paths, entry->parent->path, name);

	if (!path)
		return -ENOMEM;
	if (catalog->keeps_paths && path != entry->path) {
		cgroup_path_clear(entry->path);
		cgroup_path_enter(path);
		cgroup_path_leave(entry->path, 0);
	}
	cgroup_path_unref(entry->path);
	entry->path = path;
	return 0;
}

static int follow_ancestor(struct catalog *catalog, struct cgroup_entry *entry,
			   const struct cgroup_entry *moved)
{
	const struct cgroup_entry *above = entry->parent;
	auto_free char *name = NULL;

	while (above && above != moved)
		above = above->parent;
	if (!above)
		return 0;
	name = strdup(cgroup_path_name(entry->path));
	return name ? unescape_name(name) ?: move(catalog, entry, name) : -ENOMEM;
}

static int rename_entry(struct catalog *catalog, struct cgroup_entry *moved, const char *name)
{
	struct cgroup_path *old;
	int r;

	if (!moved->parent || !name[0])
		return -EBADMSG;
	old = cgroup_path_ref(moved->path);
	r = move(catalog, moved, name);
	if (catalog->keeps_paths && moved->path != old)
		cgroup_path_clear_below(old);
	cgroup_path_unref(old);

	catalog->sorted = false;
	if (moved->children == 0 && catalog->ended_count == 0)
		return r;
	for (size_t i = 0; r == 0 && i < catalog->count; i++)
		r = follow_ancestor(catalog, catalog->entries[i], moved);
	return r;
}

static int end(struct catalog *catalog, struct cgroup_entry *entry, bool removed)
{
	struct cgroup_path *path = entry->path;
	size_t columns = catalog->columns->count;

	if (!entry->parent || entry->children > 0)
		return -EBADMSG;
	if (catalog->keeps_paths) {
		path->removed_totals = path->removed_totals ?: calloc(columns, sizeof(uint64_t));
		if (!path->removed_totals)
			return -ENOMEM;
		counts_add(path->removed_totals, entry->totals, columns);
		cgroup_path_leave(path, catalog->clock_ns);
	}
	counts_add(entry->parent->totals, entry->totals, columns);
	entry->parent->children--;
	entry->ended = true;
	entry->removed = removed;
	catalog->by_slot[entry->slot] = NULL;
	catalog->ended_count++;
	return 0;
}

/* Sums are cleared when they are next used, so that an idle cgroup costs nothing. */
static int open_sums(const struct catalog *catalog, struct cgroup_entry *entry)
{
	size_t size = catalog->columns->count * sizeof(struct amount);

	if (catalog_has_sums(catalog, entry))
		return 0;
	if (!entry->sums && !(entry->sums = malloc(size)))
		return -ENOMEM;
	memset(entry->sums, 0, size);
	entry->time_ns = 0;
	entry->most_folded = 0;
	entry->summed_from = catalog->heading.first_seq;
	return 0;
}

static int set_folded(struct catalog *catalog, struct cgroup_entry *entry, uint32_t folded)
{
	if (catalog->heading.seq >= catalog->heading.first_seq) {
		if (open_sums(catalog, entry) < 0)
			return -ENOMEM;
		entry->most_folded = MAX(entry->most_folded, entry->folded);
	}
	entry->folded = folded;
	return 0;
}

static bool is_summing(const struct catalog *catalog)
{
	return catalog->heading.seq + 1 >= catalog->heading.first_seq;
}

static int blame(struct catalog *catalog, const struct cgroup_entry *waiter,
		 const struct item *item)
{
	const struct cgroup_entry *holder =
		item->blame.holder_slot ? in_slot(catalog, item->blame.holder_slot) : NULL;

	if (!waiter->path || (item->blame.holder_slot && !holder))
		return -EBADMSG;
	if (!catalog->sums_waits || !is_summing(catalog))
		return 0;
	return blame_apply(&catalog->waits, waiter->path, holder ? holder->path : NULL, item);
}

static int add_process(struct catalog *catalog, const struct cgroup_entry *entry,
		       const struct item *item)
{
	if (!entry->path)
		return -EBADMSG;
	if (!catalog->sums_processes || !is_summing(catalog))
		return 0;
	return process_sums_add(&catalog->processes, entry->path, &item->process);
}

static int count(struct catalog *catalog, struct cgroup_entry *entry, const struct block *block,
		 const struct item *item)
{
	bool summed = is_summing(catalog);
	bool is_system = entry->slot == SLOT_SYSTEM;

	if (summed && open_sums(catalog, entry) < 0)
		return -ENOMEM;
	if (summed && catalog->sums_waits && entry->path && block->wait_column >= 0 &&
	    blame_add_wait(&catalog->waits, entry->path, item->amounts[block->wait_column].value) <
		    0)
		return -ENOMEM;
	for (size_t i = 0; i < block->stored_count; i++) {
		size_t column = block->stored[i];
		const struct amount *amount = &item->amounts[column];

		entry->totals[column] = count_add(entry->totals[column], amount->value);
		catalog->imbalance[column] += is_system ? amount->raw : -amount->raw;
		catalog->states[column].measured |= amount->running_ns > 0;
		if (summed)
			amount_add(&entry->sums[column], amount);
	}
	if (summed)
		entry->time_ns = count_add(entry->time_ns, item->time_ns);
	catalog->counted_ns += is_system ? item->time_ns : 0;
	return 0;
}

int catalog_apply(struct catalog *catalog, const struct block *block, const struct item *item)
{
	struct cgroup_entry *entry = in_slot(catalog, item->change.slot);

	if (item->kind == CHANGE_ADDED)
		return entry ? -EBADMSG : add(catalog, &item->change);
	if (!entry)
		return -EBADMSG;

	switch (item->kind) {
	case ITEM_COUNTS:
		return count(catalog, entry, block, item);
	case ITEM_BLAME:
		return blame(catalog, entry, item);
	case ITEM_PROCESS:
		return add_process(catalog, entry, item);
	case ITEM_TOTALS:
		memcpy(entry->totals, item->totals, catalog->columns->count * sizeof(uint64_t));
		return 0;
	case CHANGE_RENAMED:
		return rename_entry(catalog, entry, item->change.name);
	case CHANGE_FOLDED:
		return set_folded(catalog, entry, item->change.folded);
	default:
		return end(catalog, entry, item->kind == CHANGE_REMOVED);
	}
}
