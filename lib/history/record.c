/* SPDX-License-Identifier: MIT */
#include "history/record.h"

#include <errno.h>

#include "common/escape.h"

struct event_set *record_columns(const struct catalog *catalog, const struct event_set *events)
{
	size_t known = catalog->columns ? catalog->columns->count : 0;
	struct event_set *columns = event_set_new(MIN(events->count + known, COLUMNS_MAX));

	if (!columns)
		return NULL;
	memcpy(columns->events, events->events, events->count * sizeof(struct event));
	columns->count = events->count;
	for (size_t i = 0; i < known && columns->count < COLUMNS_MAX; i++)
		if (catalog->states[i].measured &&
		    event_set_find_name(events, catalog->columns->events[i].name) < 0)
			columns->events[columns->count++] = catalog->columns->events[i];
	return columns;
}

int record_cgroup(struct block *block, enum change_kind kind, const struct cgroup_entry *entry)
{
	auto_free char *name = strdup(cgroup_path_name(entry->path));
	struct change change = {
		kind,	       entry->slot, entry->parent ? entry->parent->slot : 0,
		entry->folded, entry->id,   name
	};

	return name && unescape_name(name) == 0 ? items_put_change(&block->items, &change)
						: -ENOMEM;
}

/* `source` has each column's index in the catalog, or is negative. */
static int put_owner(struct block *block, const struct cgroup_entry *entry, const int *source)
{
	uint64_t totals[COLUMNS_MAX], any = 0;

	if (entry->path && (record_cgroup(block, CHANGE_ADDED, entry) < 0 ||
			    (entry->folded && record_cgroup(block, CHANGE_FOLDED, entry) < 0)))
		return -ENOMEM;
	for (size_t i = 0; i < block->columns->count; i++)
		any |= totals[i] = source[i] < 0 ? 0 : entry->totals[source[i]];
	return any ? block_put_totals(block, entry->slot, totals) : 0;
}

int record_opening(struct block *block, const struct catalog *catalog)
{
	int source[COLUMNS_MAX] = { 0 };

	for (size_t i = 0; i < block->columns->count; i++) {
		int old = event_set_find_name(catalog->columns, block->columns->events[i].name);

		block->measured[i] = old >= 0 && catalog->states[old].measured;
		source[i] = block->restarts == catalog->restarts ? old : -1;
	}
	for (uint32_t slot = 0; catalog->count > 0 && slot < SLOT_ROOT; slot++)
		if (put_owner(block, catalog->by_slot[slot], source) < 0)
			return -ENOMEM;
	for (size_t i = 0; i < catalog->count; i++)
		if (!catalog->entries[i]->ended &&
		    put_owner(block, catalog->entries[i], source) < 0)
			return -ENOMEM;
	block->opening_size = block->items.size;
	return 0;
}

static bool is_ending(const struct change *change)
{
	return change->kind == CHANGE_REMOVED || change->kind == CHANGE_DROPPED;
}

int record_changes(struct bytes *changes, struct interval *interval)
{
	for (; interval->changes_taken < interval->change_count; interval->changes_taken++) {
		const struct change *change = &interval->changes[interval->changes_taken];

		if (!is_ending(change) && items_put_change(changes, change) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* What one owner counted on all CPUs. */
struct sum {
	uint64_t time_ns;
	struct estimate estimates[]; /* one for each event */
};

/* The shares and the blames of an interval, by slot. A link is a position plus one, or 0. */
struct owners {
	struct owner {
		uint32_t sum, blame; /* links */
	} * by_slot;
	uint32_t slots;
	char *sums;
	size_t sum_size;
	uint32_t *next_blame;
};

static void owners_clear_at(struct owners *owners)
{
	free(owners->by_slot);
	free(owners->sums);
	free(owners->next_blame);
}

static struct sum *linked_sum(const struct owners *owners, uint32_t link)
{
	return (struct sum *)(owners->sums + (link - 1) * owners->sum_size);
}

static void sum_shares(struct owners *owners, const struct interval *interval)
{
	size_t events = interval->events->count;
	struct share share;
	uint32_t used = 0;

	for (unsigned cpu = 0; cpu < interval->cpu_limit; cpu++) {
		for (size_t at = 0; shares_read(&interval->shares[cpu], &at, events, &share);) {
			uint32_t *link = &owners->by_slot[share.slot].sum;
			struct sum *sum;

			if (!*link)
				memset(linked_sum(owners, *link = ++used), 0, owners->sum_size);
			sum = linked_sum(owners, *link);
			sum->time_ns = count_add(sum->time_ns, share.time_ns);
			for (size_t i = 0; i < events; i++)
				estimate_add(&sum->estimates[i], &share.readings[i]);
		}
	}
}

static int find_owners(struct owners *owners, const struct interval *interval)
{
	owners->slots = interval_slot_limit(interval);
	owners->sum_size = sizeof(struct sum) + interval->events->count * sizeof(struct estimate);
	owners->by_slot = calloc(owners->slots, sizeof(struct owner));
	owners->sums = reallocarray(NULL, MIN(interval_share_count(interval) + 1, owners->slots),
				    owners->sum_size);
	owners->next_blame = calloc(interval->blame_count + 1, sizeof(uint32_t));
	if (!owners->by_slot || !owners->sums || !owners->next_blame)
		return -ENOMEM;
	sum_shares(owners, interval);
	for (uint32_t i = 0; i < interval->blame_count; i++) {
		uint32_t slot = interval->blames[i].waiter_slot;

		if (slot >= owners->slots)
			continue;
		owners->next_blame[i] = owners->by_slot[slot].blame;
		owners->by_slot[slot].blame = i + 1;
	}
	return 0;
}

static int put_counts(struct block *block, const struct interval *interval, uint32_t slot,
		      uint32_t step, const struct sum *sum, uint64_t *wait_ns)
{
	struct amount amounts[EVENTS_MAX];
	size_t events = interval->events->count;

	for (size_t i = 0; i < events; i++)
		amounts[i] = estimate_finish(&sum->estimates[i]);
	for (size_t i = 0; slot == SLOT_UNATTRIBUTED && i < events; i++)
		amounts[i].raw = count_add(amounts[i].raw, interval->unread[i]);
	*wait_ns = block->wait_column < 0 ? 0 : amounts[block->wait_column].value;
	return block_put_counts(block, step, sum->time_ns, amounts);
}

int record_gone_blame(struct block *block, const struct blame *blame,
		      const struct cgroup_path *holder)
{
	auto_free char *text = strdup(holder->text);

	return text && unescape_name(text) == 0 ? block_put_blame(block, blame, text) : -ENOMEM;
}

/* `*wait_ns` is what is left to blame. So blame adds up, whatever an engine has lost. */
static int put_blame(struct block *block, struct blame blame, uint64_t *wait_ns,
		     struct gone_cgroup *gone)
{
	const struct cgroup_path *path = blame.gone_id ? gone_find(gone, blame.gone_id) : NULL;

	blame.ns = MIN(blame.ns, *wait_ns);
	*wait_ns -= blame.ns;
	if (blame.ns == 0)
		return 0;
	return path ? record_gone_blame(block, &blame, path) : block_put_blame(block, &blame, NULL);
}

static int put_owners(struct block *block, const struct interval *interval,
		      struct gone_cgroup *gone)
{
	CLEANUP(owners_clear) struct owners owners = { 0 };
	int r = find_owners(&owners, interval);

	for (uint32_t slot = 0, last = 0; r == 0 && slot < owners.slots; slot++) {
		const struct owner *owner = &owners.by_slot[slot];
		uint64_t wait_ns;

		if (!owner->sum)
			continue;
		r = put_counts(block, interval, slot, slot - last, linked_sum(&owners, owner->sum),
			       &wait_ns);
		for (uint32_t link = owner->blame; r == 0 && link;
		     link = owners.next_blame[link - 1])
			r = put_blame(block, interval->blames[link - 1], &wait_ns, gone);
		last = slot;
	}
	return r;
}

static int put_items(struct block *block, const struct bytes *changes,
		     const struct interval *interval, struct gone_cgroup *gone)
{
	struct bytes *items = &block->items;

	if (!bytes_append(items, changes->data, 0, changes->size) ||
	    put_owners(block, interval, gone) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < interval->process_count; i++)
		if (block_put_process(block, &interval->processes[i]) < 0)
			return -ENOMEM;
	for (size_t i = 0; i < interval->change_count; i++)
		if (is_ending(&interval->changes[i]) &&
		    items_put_change(items, &interval->changes[i]) < 0)
			return -ENOMEM;
	return 0;
}

struct record record_of(const struct interval *interval, uint64_t seq)
{
	return (struct record){
		.first_seq = seq,
		.seq = seq,
		.first_time_ns = interval->time_ns,
		.time_ns = interval->time_ns,
		.length_ns = interval->length_ns,
		.elapsed_ns = interval->elapsed_ns,
		.gap_ns = interval->gap_ns,
		.cpus = interval->cpus,
	};
}

int record_interval(struct block *block, const struct bytes *changes,
		    const struct interval *interval, uint64_t seq, struct gone_cgroup *gone)
{
	size_t size = block->items.size;

	if (!GROW(block->records, block->record_capacity, block->record_count + 1) ||
	    put_items(block, changes, interval, gone) < 0) {
		block->items.size = size;
		return -ENOMEM;
	}
	block->has_processes = interval->has_processes;
	block->records[block->record_count] = record_of(interval, seq);
	block->records[block->record_count++].end = block->items.size;
	return 0;
}
