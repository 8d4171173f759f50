/* SPDX-License-Identifier: MIT */
#include "ledger/ledger.h"

#include <assert.h>
#include <errno.h>

#include "ledger/blame.h"
#include "ledger/busiest.h"
#include "ledger/journal.h"

/* Pairs in the interval in progress. With more, new ones are `other`. */
#define PAIRS_MAX 65536

struct ledger {
	struct tree *tree;
	struct event_set *events;
	struct journal journal;
	struct pair_table pairs; /* by id */
	struct busiest busiest;
	uint64_t elapsed_ns, counted_ns;
	uint64_t unread[EVENTS_MAX];
	ledger_observer observer;
	void *observer_userdata;
};

static const struct node *find_cgroup(struct ledger *ledger, uint64_t id, uint64_t parent_id)
{
	return tree_find(ledger->tree, id) ?: tree_find(ledger->tree, parent_id);
}

void ledger_expect(struct ledger *ledger, uint64_t soon_id, uint64_t later_id)
{
	tree_prefetch(ledger->tree, later_id, false);
	tree_prefetch(ledger->tree, soon_id, true);
}

void ledger_charge(struct ledger *ledger, const struct charge *charge)
{
	const struct node *node = NULL;
	uint32_t slot = SLOT_IDLE;

	if (charge->cgroup_id != OWNER_IDLE) {
		node = find_cgroup(ledger, charge->cgroup_id, charge->parent_id);
		slot = node ? tree_slot(node) : SLOT_UNATTRIBUTED;
	}
	journal_enter(&ledger->journal, slot, charge->cpu, charge->time_ns, charge->readings);
	if (ledger->observer)
		ledger->observer(ledger->observer_userdata, charge, node);
}

void ledger_charge_unread(struct ledger *ledger, unsigned cpu, const uint64_t *counts)
{
	static const struct reading nothing[EVENTS_MAX];

	journal_enter(&ledger->journal, SLOT_UNATTRIBUTED, cpu, 0, nothing);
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
	journal_enter(&ledger->journal, SLOT_SYSTEM, cpu, clock.count, readings);
}

void ledger_set_observer(struct ledger *ledger, ledger_observer observer, void *userdata)
{
	ledger->observer = observer;
	ledger->observer_userdata = userdata;
}

static struct interval *interval_new(struct ledger *ledger, bool partial)
{
	CLEANUP(interval_unref) struct interval *interval = malloc(sizeof(*interval));

	if (!interval)
		return NULL;
	*interval = (struct interval){
		.references = 1,
		.partial = partial,
		.elapsed_ns = ledger->elapsed_ns,
		.counted_ns = ledger->counted_ns,
		.events = event_set_ref(ledger->events),
	};
	memcpy(interval->unread, ledger->unread, sizeof(interval->unread));
	blame_hand_over(&ledger->pairs, ledger->tree, interval);

	/* The tree comes last, because it cannot take its changes back. */
	if (journal_prepare(&ledger->journal, interval) < 0 ||
	    busiest_hand_over(&ledger->busiest, interval) < 0 ||
	    tree_hand_over(ledger->tree, interval) < 0)
		return NULL;
	return TAKE(interval);
}

void ledger_discard(struct ledger *ledger)
{
	journal_clear(&ledger->journal);
	pair_table_clear(&ledger->pairs);
	busiest_clear(&ledger->busiest);
	memset(ledger->unread, 0, sizeof(ledger->unread));
	ledger->elapsed_ns = ledger->counted_ns = 0;
}

struct interval *ledger_close(struct ledger *ledger)
{
	struct interval *interval = interval_new(ledger, false);

	if (!interval)
		return NULL;
	journal_hand_over(&ledger->journal, interval);
	ledger_discard(ledger);
	return interval;
}

struct interval *ledger_partial(struct ledger *ledger)
{
	return interval_new(ledger, true);
}

int ledger_set_events(struct ledger *ledger, struct event_set *events)
{
	struct journal journal;

	assert(journal_is_empty(&ledger->journal));
	if (journal_init(&journal, events->count) < 0)
		return -ENOMEM;
	journal_release(&ledger->journal);
	ledger->journal = journal;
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
	journal_release(&ledger->journal);
	pair_table_clear(&ledger->pairs);
	busiest_clear(&ledger->busiest);
	event_set_unref(ledger->events);
	free(ledger);
}
