/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "model/snapshot.h"

#include <math.h>

#define ROW_FREE_COST 300

static const struct amount nothing[EVENTS_MAX];

struct row *snapshot_owner(struct snapshot *snapshot, size_t owner)
{
	switch (owner) {
	case SLOT_SYSTEM:
		return &snapshot->system;
	case SLOT_IDLE:
		return &snapshot->idle;
	case SLOT_UNATTRIBUTED:
		return &snapshot->unattributed;
	default:
		return &snapshot->rows[owner - SLOT_ROOT];
	}
}

static struct row *init_row(struct snapshot *snapshot, size_t owner, struct cgroup_path *path)
{
	struct row *row = snapshot_owner(snapshot, owner);

	*row = (struct row){ .path = path, .self = nothing, .delta = nothing };
	row->total = memset(snapshot->totals + owner * snapshot->events->count, 0,
			    snapshot->events->count * sizeof(uint64_t));
	return row;
}

struct snapshot *snapshot_new(struct event_set *events, size_t rows, size_t busy)
{
	CLEANUP(snapshot_unref) struct snapshot *snapshot = calloc(1, sizeof(*snapshot));
	size_t width = MAX(events->count, 1);

	if (!snapshot)
		return NULL;
	snapshot->references = 1;
	snapshot->events = event_set_ref(events);
	snapshot->rows = reallocarray(NULL, rows + 1, sizeof(struct row));
	snapshot->totals = reallocarray(NULL, SLOT_ROOT + rows, width * sizeof(uint64_t));
	snapshot->amounts = reallocarray(NULL, SLOT_ROOT + busy, 2 * width * sizeof(struct amount));
	if (!snapshot->rows || !snapshot->totals || !snapshot->amounts)
		return NULL;
	for (size_t slot = 0; slot < SLOT_ROOT; slot++)
		init_row(snapshot, slot, NULL);
	return TAKE(snapshot);
}

struct row *snapshot_append(struct snapshot *snapshot, struct cgroup_path *path)
{
	return init_row(snapshot, SLOT_ROOT + snapshot->row_count++, cgroup_path_ref(path));
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
	snapshot->references++;
	return snapshot;
}

void snapshot_unref(struct snapshot *snapshot)
{
	if (!snapshot || --snapshot->references > 0)
		return;
	for (size_t i = 0; i < snapshot->row_count; i++)
		cgroup_path_unref(snapshot->rows[i].path);
	pair_table_clear_paths(&snapshot->waits);
	process_sums_release(&snapshot->processes, BUDGET_UNLIMITED);
	interval_unref(snapshot->interval);
	free(snapshot->share_start);
	free(snapshot->share_order);
	free(snapshot->amounts);
	free(snapshot->totals);
	free(snapshot->rows);
	event_set_unref(snapshot->events);
	free(snapshot);
}

int snapshot_release(struct snapshot **snapshot_at, int64_t *budget)
{
	struct snapshot *snapshot = *snapshot_at;

	while (snapshot && snapshot->references == 1 && snapshot->row_count > 0) {
		if (!budget_spend(budget, ROW_FREE_COST))
			return -EAGAIN;
		cgroup_path_unref(snapshot->rows[--snapshot->row_count].path);
	}
	if (snapshot && snapshot->references == 1 &&
	    process_sums_release(&snapshot->processes, budget) < 0)
		return -EAGAIN;
	snapshot_unref(TAKE(*snapshot_at));
	return 0;
}

/* Adds to `sum`, or to a copy of it if it is shared. */
static const struct amount *add_amounts(struct snapshot *snapshot, const struct amount *sum,
					bool shared, const struct amount *amounts)
{
	size_t events = snapshot->events->count;
	struct amount *own = (struct amount *)sum;

	if (shared) {
		own = memcpy(snapshot->amounts + snapshot->amounts_used, sum,
			     events * sizeof(*own));
		snapshot->amounts_used += events;
	}
	for (size_t i = 0; i < events; i++)
		amount_add(&own[i], &amounts[i]);
	return own;
}

void snapshot_add_self(struct snapshot *snapshot, struct row *row, const struct amount *amounts)
{
	row->self = row->delta = add_amounts(snapshot, row->self, row->self == nothing, amounts);
}

void snapshot_add_delta(struct snapshot *snapshot, struct row *row, const struct amount *amounts)
{
	if (amounts != nothing)
		row->delta = add_amounts(snapshot, row->delta, row->delta == row->self, amounts);
}

void snapshot_add_row(struct snapshot *snapshot, struct row *row, const struct row *other)
{
	if (other->delta == nothing)
		return;
	row->self = add_amounts(snapshot, row->self, row->self == nothing, other->self);
	row->delta = add_amounts(snapshot, row->delta, row->delta == nothing, other->delta);
}

struct event_state event_state_from(const struct event *event, const struct amount *system)
{
	if (event->unsupported[0])
		return (struct event_state){ .status = EVENT_UNSUPPORTED,
					     .reason = event->unsupported };
	if (system->running_ns == 0)
		return (struct event_state){
			.status = EVENT_STARVED,
			.reason = "never scheduled: no counter was free, or it could not be read",
		};
	return (struct event_state){
		.status = system->running_ns < system->enabled_ns ? EVENT_SCALED : EVENT_EXACT,
		.running = (double)system->running_ns / (double)system->enabled_ns,
	};
}

void snapshot_scaled_counts(const struct snapshot *snapshot, const struct row *row,
			    const struct amount *amounts, double *counts)
{
	for (size_t i = 0; i < snapshot->events->count; i++)
		counts[i] = snapshot_has_count(snapshot, row, i, &amounts[i])
				    ? (double)amounts[i].value * snapshot->events->events[i].scale
				    : NAN;
}

struct share_place {
	uint32_t cpu, offset;
};

/* Counts each owner's shares in `next`; or, given `order`, notes them at those positions. */
static void place_shares(const struct interval *interval, const uint32_t *owner_of, uint32_t *next,
			 struct share_place *order)
{
	struct share share;

	for (uint32_t cpu = 0; cpu < interval->cpu_limit; cpu++) {
		size_t start = 0, end = 0;

		for (; shares_get(&interval->shares[cpu], &end, interval->events->count, &share);
		     start = end) {
			uint32_t position = next[owner_of[share.slot]]++;

			if (order)
				order[position] = (struct share_place){ cpu, (uint32_t)start };
		}
	}
}

/* Sorts the interval's shares by owner, so that those of a subtree stand together. */
static int order_shares(struct snapshot *snapshot)
{
	const struct interval *interval = snapshot->interval;
	size_t owners = SLOT_ROOT + snapshot->row_count, slots = SLOT_ROOT;
	auto_free uint32_t *owner_of = NULL, *start = calloc(owners + 2, sizeof(uint32_t));
	auto_free struct share_place *order =
		calloc(interval_share_count(interval) + 1, sizeof(*order));

	for (size_t i = 0; i < snapshot->row_count; i++)
		slots = MAX(slots, snapshot->rows[i].slot + 1);
	owner_of = calloc(slots, sizeof(uint32_t));
	if (!owner_of || !start || !order)
		return -ENOMEM;
	for (uint32_t i = 0; i < owners; i++)
		owner_of[i < SLOT_ROOT ? i : snapshot->rows[i - SLOT_ROOT].slot] = i;

	place_shares(interval, owner_of, start + 2, NULL);
	for (size_t i = 2; i < owners + 2; i++)
		start[i] += start[i - 1];
	place_shares(interval, owner_of, start + 1, order);
	snapshot->share_start = TAKE(start);
	snapshot->share_order = TAKE(order);
	return 0;
}

/* The owners from `*first` and below `*end` are the row and, unless `self`, its descendants. */
static void find_owners(struct snapshot *snapshot, const struct row *row, bool self, size_t *first,
			size_t *end)
{
	*first = row->path ? SLOT_ROOT + (size_t)(row - snapshot->rows) : 0;
	while (snapshot_owner(snapshot, *first) != row)
		(*first)++;
	*end = *first + 1;
	while (!self && row->path && *end < SLOT_ROOT + snapshot->row_count &&
	       snapshot_owner(snapshot, *end)->path->depth > row->path->depth)
		(*end)++;
}

int snapshot_add_per_cpu(struct snapshot *snapshot, const struct row *row, bool self, bool *ran,
			 struct amount *amounts)
{
	size_t events = snapshot->events->count, first, end;

	if (!snapshot->share_order && order_shares(snapshot) < 0)
		return -ENOMEM;
	find_owners(snapshot, row, self, &first, &end);
	for (size_t i = snapshot->share_start[first]; i < snapshot->share_start[end]; i++) {
		size_t cpu = snapshot->share_order[i].cpu, at = snapshot->share_order[i].offset;
		struct amount *sums = amounts + cpu * events;
		struct share share;

		shares_read(&snapshot->interval->shares[cpu], &at, events, &share);
		if (!ran[cpu])
			memset(sums, 0, events * sizeof(*sums));
		ran[cpu] = true;
		for (size_t event = 0; event < events; event++) {
			struct estimate estimate = { 0 };

			estimate_add(&estimate, &share.readings[event]);
			amount_add(&sums[event], &estimate.amount);
		}
	}
	return 0;
}
