/* SPDX-License-Identifier: MIT */
#include "history/catalog.h"

#include <errno.h>

#include "common/escape.h"
#include "history/blame.h"
#include "history/columns.h"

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
	entry->folding = (struct folding){ 0 };
	entry->renamed = entry->refolded = false;
	entry->sum = catalog->sum;
	return 0;
}

static bool make_slot(struct catalog *catalog, uint32_t slot)
{
	if (!GROW(catalog->by_slot, catalog->slot_capacity, slot + 1))
		return false;
	while (catalog->slot_count <= slot)
		catalog->by_slot[catalog->slot_count++] = NULL;
	return true;
}

static struct cgroup_entry *entry_new(struct catalog *catalog, uint32_t slot, size_t columns)
{
	CLEANUP(entry_free) struct cgroup_entry *entry = calloc(1, sizeof(*entry));

	if (!entry || !make_slot(catalog, slot))
		return NULL;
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
	free(catalog->absent);
	*catalog = (struct catalog){ .paths = catalog->paths,
				     .keeps_paths = catalog->keeps_paths,
				     .sums_waits = catalog->sums_waits,
				     .sums_processes = catalog->sums_processes };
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
	    columns_change(catalog, block) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < block->columns->count; i++)
		catalog->states[i].measured |= block->measured[i];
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

static void begin_sum(struct catalog *catalog, const struct record *record)
{
	catalog->sum++;
	catalog->heading.first_seq = record->first_seq;
	catalog->heading.interval_ns = catalog->heading.gap_ns = 0;
	catalog->heading.has_processes = catalog->heading.tells_idle = true;
	catalog->intervals = catalog->elapsed_ns = catalog->counted_ns = 0;
	for (size_t i = 0; i < catalog->columns->count; i++)
		catalog->states[i].intervals = 0;
}

void catalog_begin_record(struct catalog *catalog, const struct record *record, enum record_use use,
			  int64_t *budget)
{
	catalog->use = use;
	catalog->clock_ns += record->length_ns;
	memset(catalog->imbalance, 0, sizeof(catalog->imbalance));
	if (use == RECORD_MORE || use == RECORD_PASS)
		return;
	begin_sum(catalog, record);
	catalog->absent_count = 0;
	if (catalog->ended_count == 0)
		return;
	*budget -= (int64_t)(catalog->count * SCAN_COST + catalog->ended_count * FREE_COST);
	forget_ended(catalog);
}

static bool is_summing(const struct catalog *catalog)
{
	return catalog->use == RECORD_FIRST || catalog->use == RECORD_MORE;
}

void catalog_end_record(struct catalog *catalog, const struct block *block,
			const struct record *record)
{
	struct snapshot_heading *heading = &catalog->heading;
	uint64_t intervals = record->seq - record->first_seq + 1;

	heading->seq = record->seq;
	if (!is_summing(catalog))
		return;
	heading->time_ns = record->time_ns;
	heading->cpus = record->cpus;
	heading->has_processes &= block->has_processes;
	heading->tells_idle &= block->tells_idle;
	heading->interval_ns = count_add(heading->interval_ns, record->length_ns);
	heading->gap_ns = count_add(heading->gap_ns, record->gap_ns);
	catalog->elapsed_ns = count_add(catalog->elapsed_ns, record->elapsed_ns);
	catalog->intervals += intervals;
	for (size_t i = 0; i < block->stored_count; i++)
		catalog->states[block->stored[i]].intervals += intervals;
	catalog->use = RECORD_PASS;
}

static int by_id_and_path(const void *left, const void *right)
{
	const struct cgroup_entry *a = *(struct cgroup_entry *const *)left,
				  *b = *(struct cgroup_entry *const *)right;

	return COMPARE(a->id, b->id) ?: COMPARE((uintptr_t)a->path, (uintptr_t)b->path);
}

/* Its totals are its parent's from here on. */
static void leave_tree(struct catalog *catalog, struct cgroup_entry *entry, bool removed)
{
	if (entry->parent) {
		counts_add(entry->parent->totals, entry->totals, catalog->columns->count);
		entry->parent->children--;
	}
	entry->ended = true;
	entry->removed = removed;
	entry->breaks = catalog->breaks;
	catalog->by_slot[entry->slot] = NULL;
	catalog->ended_count++;
}

int catalog_break(struct catalog *catalog)
{
	struct cgroup_entry **absent =
		reallocarray(catalog->absent, catalog->count + 1, sizeof(struct cgroup_entry *));

	if (!absent)
		return -ENOMEM;
	catalog->absent = absent;
	for (size_t i = 0; i < catalog->count; i++)
		if (catalog->entries[i]->folded && open_sums(catalog, catalog->entries[i]) < 0)
			return -ENOMEM;
	catalog->absent_count = 0;
	for (size_t i = catalog->count; i-- > 0;) {
		if (catalog->entries[i]->ended)
			continue;
		leave_tree(catalog, catalog->entries[i], true);
		absent[catalog->absent_count++] = catalog->entries[i];
	}
	catalog->breaks++;
	qsort(absent, catalog->absent_count, sizeof(struct cgroup_entry *), by_id_and_path);
	for (uint32_t slot = 0; slot < SLOT_ROOT; slot++)
		memset(catalog->by_slot[slot]->totals, 0,
		       catalog->columns->count * sizeof(uint64_t));
	for (size_t i = 0; i < catalog->columns->count; i++)
		catalog->states[i].measured = false;
	return 0;
}

/* The entry from before a break that `fresh` is the same cgroup as, or NULL. */
static struct cgroup_entry *find_absent(const struct catalog *catalog, struct cgroup_entry *fresh)
{
	struct cgroup_entry **found;

	if (!fresh->parent)
		return catalog->count ? catalog->entries[0] : NULL;
	if (catalog->absent_count == 0)
		return NULL;
	found = bsearch(&fresh, catalog->absent, catalog->absent_count,
			sizeof(struct cgroup_entry *), by_id_and_path);
	return found && (*found)->ended && (*found)->parent == fresh->parent ? *found : NULL;
}

static void bring_back(struct catalog *catalog, struct cgroup_entry *entry,
		       struct cgroup_entry *fresh)
{
	SWAP(entry->totals, fresh->totals);
	entry->folding.untracked = MAX(entry->folding.untracked, entry->folded);
	entry->folded = 0;
	entry->ended = entry->removed = false;
	entry->id = fresh->id;
	entry->slot = fresh->slot;
	catalog->by_slot[entry->slot] = entry;
	catalog->ended_count--;
}

static int add(struct catalog *catalog, const struct change *change)
{
	bool is_root = change->slot == SLOT_ROOT;
	struct cgroup_entry *parent = is_root ? NULL : in_slot(catalog, change->parent_slot),
			    *known;
	CLEANUP(entry_free) struct cgroup_entry *entry = NULL;

	if (is_root ? change->name[0] : !parent || !parent->path || !change->name[0])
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
	known = find_absent(catalog, entry);
	if (known) {
		bring_back(catalog, known, entry);
		return 0;
	}
	entry->serial = ++catalog->serials;
	catalog->sorted = false;
	catalog->entries[catalog->count++] = catalog->by_slot[change->slot] = TAKE(entry);
	return 0;
}

static int change_slot(struct catalog *catalog, struct cgroup_entry *entry, uint32_t slot)
{
	if (!entry->parent || in_slot(catalog, slot))
		return -EBADMSG;
	if (!make_slot(catalog, slot))
		return -ENOMEM;
	SWAP(catalog->by_slot[entry->slot], catalog->by_slot[slot]);
	entry->slot = slot;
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
	if (is_summing(catalog) && open_sums(catalog, moved) < 0)
		return -ENOMEM;
	moved->renamed = true;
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
	leave_tree(catalog, entry, removed);
	return 0;
}

static int set_folded(struct catalog *catalog, struct cgroup_entry *entry, uint32_t folded)
{
	if (is_summing(catalog) && open_sums(catalog, entry) < 0)
		return -ENOMEM;
	if (catalog->use == RECORD_MORE)
		entry->folding.untracked = MAX(entry->folding.untracked, entry->folded);
	entry->folded = folded;
	entry->refolded = true;
	return 0;
}

static int add_folding(struct catalog *catalog, struct cgroup_entry *entry, struct folding folding)
{
	if (!is_summing(catalog))
		return 0;
	if (open_sums(catalog, entry) < 0)
		return -ENOMEM;
	entry->folding.untracked = MAX(entry->folding.untracked, folding.untracked);
	entry->folding.gone += MIN(folding.gone, UINT32_MAX - entry->folding.gone);
	return 0;
}

int catalog_fold(struct catalog *catalog, struct cgroup_entry *entry)
{
	struct cgroup_entry *parent = entry->parent;

	if (open_sums(catalog, entry) < 0 || open_sums(catalog, parent) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < catalog->columns->count; i++)
		amount_add(&parent->sums[i], &entry->sums[i]);
	parent->time_ns = count_add(parent->time_ns, entry->time_ns);
	parent->folding.gone += (uint32_t)MIN(1 + (uint64_t)entry_folded(catalog, entry),
					      UINT32_MAX - parent->folding.gone);
	return 0;
}

static int blame(struct catalog *catalog, const struct cgroup_entry *waiter,
		 const struct item *item)
{
	const struct cgroup_entry *holder =
		item->blame.holder_slot ? in_slot(catalog, item->blame.holder_slot) : NULL;

	if (item->blame.holder_slot && !holder)
		return -EBADMSG;
	if (!catalog->sums_waits || !is_summing(catalog))
		return 0;
	return blame_apply(&catalog->waits, waiter->path, holder ? holder->path : NULL, item);
}

static int add_process(struct catalog *catalog, const struct cgroup_entry *entry,
		       const struct item *item)
{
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
	if (summed && is_system)
		catalog->counted_ns = count_add(catalog->counted_ns, item->time_ns);
	return 0;
}

int catalog_apply(struct catalog *catalog, const struct block *block, const struct item *item)
{
	struct cgroup_entry *entry = in_slot(catalog, item->change.slot);

	if (item->kind == CHANGE_ADDED)
		return entry ? -EBADMSG : add(catalog, &item->change);
	if (!entry || (!entry->path && item->kind != ITEM_COUNTS && item->kind != ITEM_TOTALS))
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
	case ITEM_MOVED:
		return change_slot(catalog, entry, item->spare_slot);
	case ITEM_FOLDED:
		return add_folding(catalog, entry, item->folding);
	case CHANGE_RENAMED:
		return rename_entry(catalog, entry, item->change.name);
	case CHANGE_FOLDED:
		return set_folded(catalog, entry, item->change.folded);
	default:
		return end(catalog, entry, item->kind == CHANGE_REMOVED);
	}
}
