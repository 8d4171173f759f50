/* SPDX-License-Identifier: MIT */
/*
 * A slot can have had several cgroups during the sum, and a record has one for each. So those that
 * ended get spare slots. The others keep theirs, and any record of a later time can follow.
 */
#include "archive/summary.h"

#include <errno.h>

#include "history/record.h"

/* An entry's `row`, until that becomes the link to its first pair. */
#define KEPT 0
#define FOLDED UINT32_MAX

int summary_begin(struct summary *summary, struct replay *replay)
{
	struct catalog *catalog = &replay->catalog;

	summary->serials = summary->inherited = catalog->serials;
	summary->first_time_ns = replay->block->records[replay->index].first_time_ns;
	for (size_t i = 0; i < catalog->count; i++)
		catalog->entries[i]->first_slot = catalog->entries[i]->slot;
	summary->block = block_new_like(replay->block);
	return summary->block ? record_opening(summary->block, catalog) : -ENOMEM;
}

static bool is_new(const struct summary *summary, const struct cgroup_entry *entry)
{
	return entry->serial > summary->serials;
}

struct weighed {
	struct cgroup_entry *entry;
	uint64_t time_ns; /* with its descendants', so that a parent never weighs less */
};

static int heaviest_first(const void *left, const void *right)
{
	const struct weighed *a = left, *b = right;

	return COMPARE(b->time_ns, a->time_ns) ?: COMPARE(a->entry->serial, b->entry->serial);
}

/* Only whole lives are folded, so a row is either exact or absent. */
static int fold_small_lives(const struct summary *summary, struct catalog *catalog)
{
	auto_free struct weighed *lives = calloc(catalog->count, sizeof(*lives));
	uint32_t count = 0;

	if (!lives)
		return -ENOMEM;
	for (size_t i = 0; i < catalog->count; i++) {
		struct cgroup_entry *entry = catalog->entries[i];

		entry->row = KEPT;
		if (!entry->ended || entry->serial <= summary->inherited)
			continue;
		lives[count] =
			(struct weighed){ entry,
					  catalog_has_sums(catalog, entry) ? entry->time_ns : 0 };
		entry->row = ++count;
	}
	for (size_t i = count; i-- > 0;) {
		uint32_t parent = lives[i].entry->parent->row;

		if (parent != KEPT)
			lives[parent - 1].time_ns =
				count_add(lives[parent - 1].time_ns, lives[i].time_ns);
	}
	qsort(lives, count, sizeof(*lives), heaviest_first);
	for (size_t i = count; i-- > 0;) {
		lives[i].entry->row = i < SUMMARY_GONE_MAX ? KEPT : FOLDED;
		if (i >= SUMMARY_GONE_MAX && catalog_fold(catalog, lives[i].entry) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* A path stands for the last cgroup that had it; or, if all those are folded, for their keeper. */
static void assign_paths(const struct catalog *catalog)
{
	for (struct cgroup_path *path = catalog->paths->by_text; path; path = path->hh.next)
		path->entry = NULL;
	for (size_t i = 0; i < catalog->count; i++) {
		struct cgroup_entry *entry = catalog->entries[i], *keeper = entry;

		while (keeper->row == FOLDED)
			keeper = keeper->parent;
		if (keeper == entry || !entry->path->entry)
			entry->path->entry = keeper;
	}
}

static struct cgroup_path *stand_in(struct cgroup_path *path)
{
	return path && path->entry ? path->entry->path : path;
}

static int give_spare_slots(const struct summary *summary, const struct catalog *catalog)
{
	uint32_t spare = 0;

	for (size_t i = 0; i < catalog->count; i++) {
		const struct cgroup_entry *entry = catalog->entries[i];

		if (!is_new(summary, entry))
			spare = MAX(spare, entry->first_slot);
		else if (!entry->ended)
			spare = MAX(spare, entry->slot);
	}
	for (size_t i = 0; i < catalog->count; i++) {
		struct cgroup_entry *entry = catalog->entries[i];

		if (!entry->ended || entry->row == FOLDED)
			continue;
		entry->slot = ++spare;
		if (!is_new(summary, entry) &&
		    block_put_move(summary->block, entry->first_slot, entry->slot) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int put_changes(const struct summary *summary, const struct catalog *catalog,
		       const struct cgroup_entry *entry)
{
	bool added = is_new(summary, entry), has_sums = catalog_has_sums(catalog, entry);
	struct block *block = summary->block;
	int r = 0;

	if (added || (has_sums && entry->renamed))
		r = record_cgroup(block, added ? CHANGE_ADDED : CHANGE_RENAMED, entry);
	if (r == 0 && has_sums && entry->refolded)
		r = record_cgroup(block, CHANGE_FOLDED, entry);
	if (r == 0 && has_sums && (entry->folding.untracked || entry->folding.gone))
		r = block_put_folding(block, entry->slot, entry->folding);
	return r;
}

static int put_tree(const struct summary *summary, const struct catalog *catalog)
{
	int r = give_spare_slots(summary, catalog);

	for (size_t i = 0; r == 0 && i < catalog->count; i++)
		if (catalog->entries[i]->row != FOLDED)
			r = put_changes(summary, catalog, catalog->entries[i]);
	return r;
}

/* The largest pairs. Each waiter's are in a chain, whose links are positions plus one. */
struct blames {
	struct pair_table table;
	uint32_t next[SUMMARY_PAIRS_MAX];
};

static int largest_pair_first(const void *left, const void *right)
{
	return COMPARE(((const struct pair *)right)->ns, ((const struct pair *)left)->ns);
}

static int choose_blames(struct blames *blames, const struct pair_table *waits)
{
	struct pair_table *table = &blames->table;

	for (const struct pair *pair = waits->pairs; pair != waits->pairs + waits->count; pair++) {
		struct pair key = pair_of_paths(stand_in(pair->waiter.path), pair->kind,
						stand_in(pair->holder.path)),
			    *sum;

		if (pair->kind == HOLDER_OTHER || !pair->waiter.path->entry)
			continue;
		sum = pair_find(table, &key) ?: pair_insert(table, &key);
		if (!sum)
			return -ENOMEM;
		sum->ns = count_add(sum->ns, pair->ns);
	}
	if (table->count > SUMMARY_PAIRS_MAX)
		qsort(table->pairs, table->count, sizeof(struct pair), largest_pair_first);
	for (uint32_t i = (uint32_t)MIN(table->count, SUMMARY_PAIRS_MAX); i-- > 0;) {
		uint32_t *first = &table->pairs[i].waiter.path->entry->row;

		blames->next[i] = *first;
		*first = i + 1;
	}
	return 0;
}

/* Each life of a path takes as much of the path's blame as it has waited. */
static int put_blames(struct block *block, struct blames *blames, const struct cgroup_entry *entry)
{
	uint64_t wait_ns = entry->sums[block->wait_column].value;
	int r = 0;

	for (uint32_t link = entry->path->entry->row; r == 0 && link && blames->table.pairs;
	     link = blames->next[link - 1]) {
		struct pair *pair = &blames->table.pairs[link - 1];
		const struct cgroup_path *holder = pair->holder.path;
		struct blame blame = { .kind = pair->kind,
				       .ns = MIN(pair->ns, wait_ns),
				       .holder_slot =
					       holder && holder->entry ? holder->entry->slot : 0 };

		pair->ns -= blame.ns;
		wait_ns -= blame.ns;
		if (blame.ns)
			r = holder && !holder->entry ? record_gone_blame(block, &blame, holder)
						     : block_put_blame(block, &blame, NULL);
	}
	return r;
}

static int put_owner(struct block *block, const struct catalog *catalog, struct blames *blames,
		     const struct cgroup_entry *entry, uint32_t *last_slot)
{
	uint32_t step;

	if (!entry || !catalog_has_sums(catalog, entry))
		return 0;
	step = entry->slot - *last_slot;
	*last_slot = entry->slot;
	if (block_put_counts(block, step, entry->time_ns, entry->sums) < 0)
		return -ENOMEM;
	return entry->path && block->wait_column >= 0 ? put_blames(block, blames, entry) : 0;
}

static int put_counts(struct block *block, const struct catalog *catalog)
{
	struct blames blames = { 0 };
	uint32_t last_slot = 0;
	int r = choose_blames(&blames, &catalog->waits);

	for (size_t slot = 0; r == 0 && slot < catalog->slot_count; slot++)
		r = put_owner(block, catalog, &blames, catalog->by_slot[slot], &last_slot);
	for (size_t i = 0; r == 0 && i < catalog->count; i++)
		if (catalog->entries[i]->ended && catalog->entries[i]->row != FOLDED)
			r = put_owner(block, catalog, &blames, catalog->entries[i], &last_slot);
	pair_table_clear(&blames.table);
	return r;
}

static int busiest_first(const struct process_sum *a, const struct process_sum *b)
{
	return COMPARE(b->ns, a->ns);
}

static struct process_time process_of(const struct process_sum *sum)
{
	struct process_time process = { sum->key.path->entry->slot,
					(uint32_t)sum->key.pid,
					sum->ppid,
					(uint32_t)MIN(sum->exits, UINT32_MAX),
					sum->key.start_ns,
					sum->ns,
					"" };

	memcpy(process.comm, sum->key.comm, COMM_SIZE);
	return process;
}

static int put_processes(struct block *block, struct catalog *catalog)
{
	struct process_sum *gathered = NULL, *sum;
	size_t count = 0;
	int r = 0;

	HASH_SORT(catalog->processes, busiest_first);
	for (sum = catalog->processes; r == 0 && sum; sum = sum->hh.next) {
		struct process_time process;

		if (!sum->key.path->entry)
			continue;
		process = process_of(sum);
		if (process.pid && count++ < SUMMARY_PROCESSES_MAX) {
			r = block_put_process(block, &process);
		} else {
			process.start_ns = process.pid = process.ppid = 0;
			r = process_sums_add(&gathered, stand_in(sum->key.path), &process);
		}
	}
	HASH_SORT(gathered, busiest_first);
	for (sum = gathered, count = 0; r == 0 && sum && count++ < SUMMARY_PROCESSES_MAX;
	     sum = sum->hh.next) {
		struct process_time process = process_of(sum);

		r = block_put_process(block, &process);
	}
	process_sums_release(&gathered, BUDGET_UNLIMITED);
	return r;
}

static int put_endings(struct block *block, const struct catalog *catalog)
{
	for (size_t i = catalog->count; i-- > 0;) {
		const struct cgroup_entry *entry = catalog->entries[i];

		if (entry->ended && entry->row != FOLDED &&
		    record_cgroup(block, entry->removed ? CHANGE_REMOVED : CHANGE_DROPPED, entry) <
			    0)
			return -ENOMEM;
	}
	return 0;
}

/* The table has those of earlier summaries too, so the ones to keep are marked with its time. */
static int put_names(struct block *block, const struct catalog *catalog)
{
	struct name_table *names = &catalog->paths->names;

	for (size_t i = 0; names->by_id && i < catalog->count; i++) {
		const struct labels *labels;

		if (catalog->entries[i]->row == FOLDED)
			continue;
		labels = cgroup_path_labels(catalog->entries[i]->path);
		if (!labels)
			return -ENOMEM;
		name_table_need(names, labels, catalog->heading.time_ns, 0);
	}
	return name_table_save(names, catalog->heading.time_ns, UINT64_MAX, &block->names);
}

int summary_finish(struct summary *summary, struct catalog *catalog)
{
	const struct snapshot_heading *heading = &catalog->heading;
	struct block *block = summary->block;

	if (fold_small_lives(summary, catalog) < 0)
		return -ENOMEM;
	assign_paths(catalog);
	if (put_tree(summary, catalog) < 0 || put_counts(block, catalog) < 0 ||
	    put_processes(block, catalog) < 0 || put_endings(block, catalog) < 0 ||
	    put_names(block, catalog) < 0 || !GROW(block->records, block->record_capacity, 1))
		return -ENOMEM;
	block->records[block->record_count++] = (struct record){
		.first_seq = heading->first_seq,
		.seq = heading->seq,
		.first_time_ns = summary->first_time_ns,
		.time_ns = heading->time_ns,
		.length_ns = heading->interval_ns,
		.elapsed_ns = catalog->elapsed_ns,
		.gap_ns = heading->gap_ns,
		.cpus = heading->cpus,
		.end = block->items.size,
	};
	pair_table_clear_paths(&catalog->waits);
	return process_sums_release(&catalog->processes, BUDGET_UNLIMITED);
}
