/* SPDX-License-Identifier: MIT */
#include "history/rollup.h"

#include <errno.h>

#define ROW_COST 150
#define COLUMN_COST 40

static int in_row_order(const void *left, const void *right, UNUSED const void *userdata)
{
	const struct cgroup_entry *a = left, *b = right;
	int deeper = (int)a->path->depth - (int)b->path->depth;

	for (int i = deeper; i > 0; i--)
		a = a->parent;
	for (int i = deeper; i < 0; i++)
		b = b->parent;
	if (a == b)
		return deeper;
	while (a->parent != b->parent) {
		a = a->parent;
		b = b->parent;
	}
	return strcmp(cgroup_path_name(a->path), cgroup_path_name(b->path))
		       ?: COMPARE(a->serial, b->serial);
}

/* An event that was counted at the time is described as it was then. */
static struct event_set *choose_events(const struct catalog *catalog,
				       const struct event_set *current, int *columns)
{
	const struct event_set *known = catalog->columns;
	struct event_set *events = event_set_new(MIN(current->count + known->count, EVENTS_MAX));

	if (!events)
		return NULL;
	for (events->count = 0; events->count < current->count; events->count++) {
		const struct event *event = &current->events[events->count];
		int column = event_set_find_name(known, event->name);

		if (column >= 0 && catalog->states[column].intervals > 0)
			event = &known->events[column];
		events->events[events->count] = *event;
		columns[events->count] = column;
	}
	for (size_t i = 0; i < known->count && events->count < EVENTS_MAX; i++) {
		if (catalog->states[i].intervals == 0 ||
		    event_set_find(events, known->events[i].key) >= 0)
			continue;
		columns[events->count] = (int)i;
		events->events[events->count++] = known->events[i];
	}
	return events;
}

static void fill_row(struct rollup *rollup, const struct catalog *catalog,
		     const struct cgroup_entry *entry, struct row *row)
{
	bool has_sums = catalog_has_sums(catalog, entry);
	struct amount sums[EVENTS_MAX];

	row->id = entry->id;
	row->slot = entry->slot;
	row->breaks = entry->ended ? entry->breaks : catalog->breaks;
	row->ended = entry->ended;
	row->removed = entry->removed;
	row->time_ns = has_sums ? entry->time_ns : 0;
	row->active = row->time_ns > 0;
	row->folded = entry_folded(catalog, entry);
	for (size_t i = 0; i < rollup->snapshot->events->count; i++) {
		int column = rollup->columns[i];

		row->total[i] = column < 0 ? 0 : entry->totals[column];
		sums[i] = column < 0 || !has_sums ? (struct amount){ 0 } : entry->sums[column];
	}
	if (has_sums)
		snapshot_add_self(rollup->snapshot, row, sums);
}

static int start(struct rollup *rollup, struct catalog *catalog, const struct event_set *current)
{
	CLEANUP(event_set_unref)
	struct event_set *events = choose_events(catalog, current, rollup->columns);
	struct snapshot *snapshot =
		events ? snapshot_new(events, catalog->count, catalog->count) : NULL;

	if (!snapshot)
		return -ENOMEM;
	rollup->snapshot = snapshot;
	SWAP(snapshot->waits, catalog->waits);
	SWAP(snapshot->processes, catalog->processes);
	snapshot->heading = catalog->heading;
	snapshot->heading.skew = skew_fraction(catalog->elapsed_ns, catalog->counted_ns);
	for (uint32_t slot = 0; slot < SLOT_ROOT; slot++)
		fill_row(rollup, catalog, catalog->by_slot[slot], snapshot_owner(snapshot, slot));
	return 0;
}

/* The total of one that has ended is in its parent's already. */
static void add_to_parent(struct snapshot *snapshot, const struct row *row, struct row *parent)
{
	snapshot_add_delta(snapshot, parent, row->delta);
	parent->active |= row->active;
	if (!row->ended)
		counts_add(parent->total, row->total, snapshot->events->count);
}

/*
 * The owners can be estimates though the system is exact. The kernel's own cgroup counters are
 * multiplexed apart from the system's, and an engine may leave counters unread at some switches.
 */
static void judge_owners(const struct snapshot *snapshot, size_t event, struct event_state *state)
{
	const struct amount *unattributed = &snapshot->unattributed.delta[event];
	uint64_t unread = count_since(unattributed->raw, unattributed->value);
	struct amount all = snapshot->rows[0].delta[event];

	amount_add(&all, &snapshot->idle.delta[event]);
	amount_add(&all, unattributed);
	if (all.running_ns < all.enabled_ns)
		state->running = (double)all.running_ns / (double)all.enabled_ns;
	else if (unread > 0)
		state->running = (double)(all.raw - unread) / (double)all.raw;
	else
		return;
	state->status = EVENT_SCALED;
}

static struct event_state judge(const struct snapshot *snapshot, size_t event,
				struct column_state column, uint64_t intervals)
{
	struct event_state state =
		event_state_from(&snapshot->events->events[event], &snapshot->system.delta[event]);

	if (state.status == EVENT_EXACT)
		judge_owners(snapshot, event, &state);
	if (state.status != EVENT_UNSUPPORTED && column.intervals < intervals) {
		state.status = EVENT_UNCOUNTED;
		state.reason = column.intervals
				       ? "counted for only a part of that time, "
					 "because a reload or a restart changed the events"
				       : "not counted at that time: a reload added it later";
	}
	state.has_total = column.measured;
	return state;
}

int rollup_step(struct rollup *rollup, struct catalog *catalog, const struct event_set *current,
		int64_t *budget)
{
	int64_t cost = ROW_COST + COLUMN_COST * (int64_t)current->count;
	struct snapshot *snapshot;
	int r = catalog->sorted ? 0
				: sort_step(&rollup->sort, catalog->entries, catalog->count,
					    in_row_order, NULL, budget);

	if (r < 0)
		return r;
	catalog->sorted = true;
	if (!rollup->snapshot && start(rollup, catalog, current) < 0)
		return -ENOMEM;
	snapshot = rollup->snapshot;

	while (snapshot->row_count < catalog->count) {
		struct cgroup_entry *entry = catalog->entries[snapshot->row_count];

		if (!budget_spend(budget, cost))
			return -EAGAIN;
		entry->row = (uint32_t)snapshot->row_count;
		fill_row(rollup, catalog, entry, snapshot_append(snapshot, entry->path));
	}
	for (; rollup->added_up + 1 < catalog->count; rollup->added_up++) {
		size_t i = catalog->count - 1 - rollup->added_up;

		if (!budget_spend(budget, cost))
			return -EAGAIN;
		add_to_parent(snapshot, &snapshot->rows[i],
			      &snapshot->rows[catalog->entries[i]->parent->row]);
	}
	for (size_t i = 0; i < snapshot->events->count; i++)
		snapshot->states[i] =
			judge(snapshot, i,
			      rollup->columns[i] < 0 ? (struct column_state){ 0 }
						     : catalog->states[rollup->columns[i]],
			      catalog->intervals);
	return 0;
}

void rollup_clear_at(struct rollup *rollup)
{
	snapshot_unref(rollup->snapshot);
	sort_clear(&rollup->sort);
	*rollup = (struct rollup){ 0 };
}
