/* SPDX-License-Identifier: MIT */
/* Merges the rows of a snapshot that have one path, for readers that keep a series by name. */
#include "history/history-private.h"

struct tenancy {
	struct place *place;
	size_t row; /* NO_ROW stands for a vacancy */
};

static int by_path_then_age(const void *left, const void *right)
{
	const struct tenancy *a = left, *b = right;

	return place_compare(a->place, b->place) ?: (a->row > b->row) - (a->row < b->row);
}

static struct tenancy *list_tenancies(const struct snapshot *snapshot, struct place *vacant,
				      size_t count)
{
	struct tenancy *tenancies = calloc(count, sizeof(*tenancies));
	bool in_order = count == snapshot->row_count;

	if (!tenancies)
		return NULL;
	for (size_t i = 0; i < snapshot->row_count; i++) {
		tenancies[i] = (struct tenancy){ snapshot->rows[i].place, i };
		in_order &=
			!snapshot->storage->origins[i].ended && tenancies[i].place->tenants == 1;
	}
	for (size_t i = snapshot->row_count; i < count; i++, vacant = vacant->next)
		tenancies[i] = (struct tenancy){ vacant, NO_ROW };
	if (!in_order)
		qsort(tenancies, count, sizeof(*tenancies), by_path_then_age);
	return tenancies;
}

static void merge_rows(struct snapshot *merged, struct row *into, const struct snapshot *snapshot,
		       const struct tenancy *tenancies, size_t count, const uint64_t *carried)
{
	size_t events = merged->events->count;

	into->place = place_ref(tenancies[0].place);
	into->removed = true;
	if (carried)
		memcpy(row_total(into), carried, events * sizeof(uint64_t));
	if (tenancies[count - 1].row == NO_ROW)
		count--;

	for (size_t i = 0; i < count; i++) {
		const struct row *row = &snapshot->rows[tenancies[i].row];
		bool was_carried = carried && snapshot->storage->origins[tenancies[i].row].ended;

		into->id = row->id;
		into->removed &= row->removed;
		into->active |= row->active;
		into->folded = MAX(into->folded, row->folded);
		snapshot_add_row(merged, into, row);
		for (size_t e = 0; !was_carried && e < events; e++)
			row_total(into)[e] = count_add(into->total[e], row->total[e]);
	}
}

static void copy_heading(struct snapshot *merged, struct snapshot *snapshot)
{
	merged->first_seq = snapshot->first_seq;
	merged->seq = snapshot->seq;
	merged->partial = snapshot->partial;
	merged->time_ns = snapshot->time_ns;
	merged->interval_ns = snapshot->interval_ns;
	merged->cpus = snapshot->cpus;
	merged->skew = snapshot->skew;
	merged->gap_ns = snapshot->gap_ns;
	merged->tells_idle = snapshot->tells_idle;
	memcpy(merged->states, snapshot->states, sizeof(merged->states));
	for (size_t slot = 0; slot < SLOT_ROOT; slot++) {
		struct row *into = snapshot_owner(merged, slot),
			   *row = snapshot_owner(snapshot, slot);

		into->active = row->active;
		snapshot_add_row(merged, into, row);
		memcpy(row_total(into), row->total, merged->events->count * sizeof(uint64_t));
	}
}

struct snapshot *history_by_path(struct history *history, struct snapshot *snapshot)
{
	struct place_table *places = &history->roster.places;
	bool current = snapshot->seq >= history->latest && snapshot->events == history->events;
	size_t count = snapshot->row_count + (current ? places->vacant_count : 0), rows = 0;
	auto_free struct tenancy *tenancies = list_tenancies(snapshot, places->vacant, count);
	struct snapshot *merged = tenancies ? snapshot_new(snapshot->events, count) : NULL;

	if (!merged)
		return NULL;
	copy_heading(merged, snapshot);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && tenancies[end].place == tenancies[first].place)
			end++;
		merge_rows(merged, &merged->rows[rows++], snapshot, tenancies + first, end - first,
			   current ? tenancies[first].place->carried : NULL);
	}
	merged->row_count = rows;
	return merged;
}
