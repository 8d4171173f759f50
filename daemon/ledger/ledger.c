/* SPDX-License-Identifier: MIT */
#include "ledger/ledger.h"

#include <assert.h>
#include <errno.h>

#include "ledger/blame.h"
#include "ledger/busiest.h"

/* Pairs in the interval in progress. With more, new ones are `other`. */
#define PAIRS_MAX 65536

/* Always free, for the system and for the unattributed when memory runs out. */
#define SPARE_SHARES 2

/* A page grows this far ahead of need, so that a failure to grow costs nobody their counts. */
#define HEADROOM_SHARES 64

/* The shares of an interval, with an open-addressed index by slot and CPU. */
struct page {
	char *shares;
	size_t share_size, count, capacity;
	uint32_t *index; /* twice `capacity` entries: a share's position plus one, or 0 */
};

struct ledger {
	struct tree *tree;
	struct event_set *events;
	struct page page;
	struct pair_table pairs; /* by id */
	struct busiest busiest;
	uint64_t elapsed_ns, counted_ns;
	uint64_t unread[EVENTS_MAX];
	ledger_observer observer;
	void *observer_userdata;
};

static struct share *page_share(const struct page *page, size_t position)
{
	return (struct share *)(page->shares + position * page->share_size);
}

static uint32_t *page_entry(const struct page *page, uint32_t slot, uint32_t cpu)
{
	uint64_t hash = ((uint64_t)cpu << 32 | slot) * UINT64_C(0x9e3779b97f4a7c15);

	for (size_t i = hash >> 32;; i++) {
		uint32_t *entry = &page->index[i & (2 * page->capacity - 1)];
		const struct share *share = *entry ? page_share(page, *entry - 1) : NULL;

		if (!share || (share->slot == slot && share->cpu == cpu))
			return entry;
	}
}

static void page_release(struct page *page)
{
	free(page->shares);
	free(page->index);
}

static int page_init(struct page *page, size_t size, size_t room)
{
	struct page fresh = { .share_size = size, .capacity = 16 };

	while (fresh.capacity <= room + HEADROOM_SHARES)
		fresh.capacity *= 2;
	fresh.shares = reallocarray(NULL, fresh.capacity, size);
	fresh.index = calloc(2 * fresh.capacity, sizeof(uint32_t));
	if (!fresh.shares || !fresh.index) {
		page_release(&fresh);
		return -ENOMEM;
	}
	*page = fresh;
	return 0;
}

static int page_grow(struct page *page)
{
	struct page larger;

	if (page_init(&larger, page->share_size, page->count) < 0)
		return -ENOMEM;
	memcpy(larger.shares, page->shares, page->count * page->share_size);
	while (larger.count < page->count) {
		const struct share *share = page_share(page, larger.count);

		*page_entry(&larger, share->slot, share->cpu) = (uint32_t)++larger.count;
	}
	page_release(page);
	*page = larger;
	return 0;
}

static struct share *page_append(struct page *page, uint32_t slot, uint32_t cpu)
{
	struct share *share = page_share(page, page->count);

	*page_entry(page, slot, cpu) = (uint32_t)++page->count;
	memset(share, 0, page->share_size);
	share->slot = slot;
	share->cpu = cpu;
	return share;
}

static struct share *page_get(struct page *page, uint32_t slot, uint32_t cpu)
{
	uint32_t entry = *page_entry(page, slot, cpu);

	if (entry)
		return page_share(page, entry - 1);
	if (page->count + HEADROOM_SHARES >= page->capacity)
		page_grow(page);
	if (page->count + SPARE_SHARES < page->capacity)
		return page_append(page, slot, cpu);

	/* Out of memory: keep the count, and give up its owner and its CPU. */
	slot = slot == SLOT_SYSTEM ? SLOT_SYSTEM : SLOT_UNATTRIBUTED;
	for (size_t i = page->count; i-- > 0;)
		if (page_share(page, i)->slot == slot)
			return page_share(page, i);
	return page_append(page, slot, cpu);
}

static void enter(struct ledger *ledger, uint32_t slot, unsigned cpu, uint64_t time_ns,
		  const struct reading *readings)
{
	struct share *share = page_get(&ledger->page, slot, cpu);

	share->time_ns = count_add(share->time_ns, time_ns);
	for (size_t i = 0; i < ledger->events->count; i++)
		reading_add(&share->readings[i], &readings[i]);
}

static const struct node *find_cgroup(struct ledger *ledger, uint64_t id, uint64_t parent_id)
{
	return tree_find(ledger->tree, id) ?: tree_find(ledger->tree, parent_id);
}

void ledger_charge(struct ledger *ledger, const struct charge *charge)
{
	const struct node *node = NULL;
	uint32_t slot = SLOT_IDLE;

	if (charge->cgroup_id != OWNER_IDLE) {
		node = find_cgroup(ledger, charge->cgroup_id, charge->parent_id);
		slot = node ? tree_slot(node) : SLOT_UNATTRIBUTED;
	}
	enter(ledger, slot, charge->cpu, charge->time_ns, charge->readings);
	if (ledger->observer)
		ledger->observer(ledger->observer_userdata, charge, node);
}

void ledger_charge_unread(struct ledger *ledger, unsigned cpu, const uint64_t *counts)
{
	static const struct reading nothing[EVENTS_MAX];

	enter(ledger, SLOT_UNATTRIBUTED, cpu, 0, nothing);
	counts_add(ledger->unread, counts, ledger->events->count);
}

void ledger_blame(struct ledger *ledger, uint64_t waiter_id, uint64_t holder_id, uint64_t ns)
{
	struct pair key = { .waiter.number = waiter_id }, *pair;

	if (holder_id == OWNER_IDLE || holder_id == OWNER_UNKNOWN)
		key.kind = holder_id == OWNER_IDLE ? HOLDER_IDLE : HOLDER_UNKNOWN;
	else
		key.holder.number = holder_id;
	pair = pair_find(&ledger->pairs, &key);
	if (!pair && ledger->pairs.count < PAIRS_MAX && tree_find(ledger->tree, waiter_id))
		pair = pair_insert(&ledger->pairs, &key);
	if (pair)
		pair->ns = count_add(pair->ns, ns);
}

void ledger_keep_processes(struct ledger *ledger, size_t count)
{
	ledger->busiest.kept = count;
}

void ledger_charge_process(struct ledger *ledger, uint64_t cgroup_id, uint64_t parent_id,
			   const struct process_time *time)
{
	const struct node *node = find_cgroup(ledger, cgroup_id, parent_id);

	if (node)
		busiest_add(&ledger->busiest, node, time);
}

uint64_t ledger_lost_process_ns(const struct ledger *ledger)
{
	return ledger->busiest.lost_ns;
}

void ledger_count(struct ledger *ledger, unsigned cpu, struct reading clock,
		  const struct reading *readings)
{
	ledger->elapsed_ns += clock.enabled_ns;
	ledger->counted_ns += clock.count;
	enter(ledger, SLOT_SYSTEM, cpu, clock.count, readings);
}

void ledger_set_observer(struct ledger *ledger, ledger_observer observer, void *userdata)
{
	ledger->observer = observer;
	ledger->observer_userdata = userdata;
}

/*
 * An engine cannot always tell who ran while an event was off the PMU, but the owner's time says
 * so. Times that differ only by the moment of their reading are left alone.
 */
static void add_unseen_time(struct share *share, const struct share *system, size_t events)
{
	for (size_t i = 0; i < events; i++)
		if (system->readings[i].running_ns < system->readings[i].enabled_ns &&
		    share->readings[i].enabled_ns < share->time_ns - share->time_ns / 64)
			share->readings[i].enabled_ns = share->time_ns;
}

/* Takes `shares`, which are the page's or a copy of them, unless it fails. */
static struct interval *interval_new(struct ledger *ledger, char *shares, bool partial)
{
	auto_free struct interval *interval = malloc(sizeof(*interval));

	if (!interval)
		return NULL;
	*interval = (struct interval){
		.references = 1,
		.partial = partial,
		.elapsed_ns = ledger->elapsed_ns,
		.counted_ns = ledger->counted_ns,
		.shares = shares,
		.share_count = ledger->page.count,
	};
	memcpy(interval->unread, ledger->unread, sizeof(interval->unread));
	blame_hand_over(&ledger->pairs, ledger->tree, interval);
	if (busiest_hand_over(&ledger->busiest, interval) < 0 ||
	    tree_hand_over(ledger->tree, interval) < 0) {
		free(interval->blames);
		free(interval->processes);
		return NULL;
	}
	interval->events = event_set_ref(ledger->events);

	for (size_t i = 0; i < interval->share_count; i++) {
		struct share *share = interval_share(interval, i);
		uint32_t system = *page_entry(&ledger->page, SLOT_SYSTEM, share->cpu);

		interval->cpu_limit = MAX(interval->cpu_limit, share->cpu + 1);
		if (system && share->slot != SLOT_SYSTEM)
			add_unseen_time(share, interval_share(interval, system - 1),
					ledger->events->count);
	}
	return TAKE(interval);
}

void ledger_discard(struct ledger *ledger)
{
	memset(ledger->page.index, 0, 2 * ledger->page.capacity * sizeof(uint32_t));
	pair_table_clear(&ledger->pairs);
	busiest_clear(&ledger->busiest);
	ledger->page.count = 0;
	memset(ledger->unread, 0, sizeof(ledger->unread));
	ledger->elapsed_ns = ledger->counted_ns = 0;
}

struct interval *ledger_close(struct ledger *ledger)
{
	struct interval *interval;
	struct page next;

	if (page_init(&next, ledger->page.share_size, ledger->page.count) < 0)
		return NULL;
	interval = interval_new(ledger, ledger->page.shares, false);
	if (!interval) {
		page_release(&next);
		return NULL;
	}
	free(ledger->page.index);
	pair_table_clear(&ledger->pairs);
	busiest_clear(&ledger->busiest);
	ledger->page = next;
	memset(ledger->unread, 0, sizeof(ledger->unread));
	ledger->elapsed_ns = ledger->counted_ns = 0;
	return interval;
}

struct interval *ledger_partial(struct ledger *ledger)
{
	size_t size = ledger->page.count * ledger->page.share_size;
	char *copy = malloc(size + 1);
	struct interval *interval =
		copy ? interval_new(ledger, memcpy(copy, ledger->page.shares, size), true) : NULL;

	if (!interval)
		free(copy);
	return interval;
}

int ledger_set_events(struct ledger *ledger, struct event_set *events)
{
	struct page page;

	assert(ledger->page.count == 0);
	if (page_init(&page, share_size(events), 0) < 0)
		return -ENOMEM;
	page_release(&ledger->page);
	ledger->page = page;
	event_set_ref(events);
	event_set_unref(ledger->events);
	ledger->events = events;
	return 0;
}

struct ledger *ledger_new(struct tree *tree, struct event_set *events)
{
	auto_free struct ledger *ledger = calloc(1, sizeof(*ledger));

	if (!ledger || ledger_set_events(ledger, events) < 0)
		return NULL;
	ledger->tree = tree;
	return TAKE(ledger);
}

void ledger_free(struct ledger *ledger)
{
	if (!ledger)
		return;
	page_release(&ledger->page);
	pair_table_clear(&ledger->pairs);
	busiest_clear(&ledger->busiest);
	event_set_unref(ledger->events);
	free(ledger);
}
