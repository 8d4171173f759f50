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

/* `next` links the shares of one owner from `link`. */
static int put_counts(struct block *block, const struct interval *interval, uint32_t slot,
		      uint32_t step, const uint32_t *next, uint32_t link, uint64_t *wait_ns)
{
	struct estimate estimates[EVENTS_MAX];
	struct amount amounts[EVENTS_MAX];
	size_t events = interval->events->count;
	uint64_t time_ns = 0;

	memset(estimates, 0, events * sizeof(estimates[0]));
	for (; link; link = next[link - 1]) {
		const struct share *share = interval_share(interval, link - 1);

		time_ns = count_add(time_ns, share->time_ns);
		for (size_t i = 0; i < events; i++)
			estimate_add(&estimates[i], &share->readings[i]);
	}
	for (size_t i = 0; i < events; i++)
		amounts[i] = estimate_finish(&estimates[i]);
	for (size_t i = 0; slot == SLOT_UNATTRIBUTED && i < events; i++)
		amounts[i].raw = count_add(amounts[i].raw, interval->unread[i]);
	*wait_ns = block->wait_column < 0 ? 0 : amounts[block->wait_column].value;
	return block_put_counts(block, step, time_ns, amounts);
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

/* For each slot, a chain of the interval's shares or blames. A link is a position plus one. */
struct chains {
	uint32_t *first, *next;
};

static void chain(const struct chains *chains, uint32_t slot, uint32_t position)
{
	chains->next[position] = chains->first[slot];
	chains->first[slot] = position + 1;
}

static int put_owners(struct block *block, const struct interval *interval, uint32_t slots,
		      const struct chains *shares, const struct chains *blames,
		      struct gone_cgroup *gone)
{
	int r = 0;

	for (uint32_t slot = 0, last = 0; r == 0 && slot < slots; slot++) {
		uint64_t wait_ns;

		if (!shares->first[slot])
			continue;
		r = put_counts(block, interval, slot, slot - last, shares->next,
			       shares->first[slot], &wait_ns);
		for (uint32_t link = blames->first[slot]; r == 0 && link;
		     link = blames->next[link - 1])
			r = put_blame(block, interval->blames[link - 1], &wait_ns, gone);
		last = slot;
	}
	return r;
}

static int put_shares(struct block *block, const struct interval *interval,
		      struct gone_cgroup *gone)
{
	auto_free uint32_t *links = NULL;
	struct chains shares, blames;
	uint32_t slots = SLOT_ROOT;

	for (size_t i = 0; i < interval->share_count; i++)
		slots = MAX(slots, interval_share(interval, i)->slot + 1);
	links = calloc((size_t)2 * slots + interval->share_count + interval->blame_count,
		       sizeof(uint32_t));
	if (!links)
		return -ENOMEM;
	shares = (struct chains){ links, links + slots };
	blames.first = shares.next + interval->share_count;
	blames.next = blames.first + slots;
	for (uint32_t i = 0; i < interval->share_count; i++)
		chain(&shares, interval_share(interval, i)->slot, i);
	for (uint32_t i = 0; i < interval->blame_count; i++)
		if (interval->blames[i].waiter_slot < slots)
			chain(&blames, interval->blames[i].waiter_slot, i);
	return put_owners(block, interval, slots, &shares, &blames, gone);
}

static int put_items(struct block *block, const struct bytes *changes,
		     const struct interval *interval, struct gone_cgroup *gone)
{
	struct bytes *items = &block->items;

	if (!bytes_append(items, changes->data, 0, changes->size) ||
	    put_shares(block, interval, gone) < 0)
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
