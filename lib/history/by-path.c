/* SPDX-License-Identifier: MIT */
#include "history/by-path.h"

#include <errno.h>

#define ROW_COST 300

static int compare_paths(const void *a, const void *b, UNUSED const void *userdata)
{
	return cgroup_path_compare(((const struct row *)a)->path, ((const struct row *)b)->path);
}

/* A snapshot of the archive's has a table of paths of its own. */
static bool is_same_path(const struct cgroup_path *a, const struct cgroup_path *b)
{
	return a == b || (a->table != b->table && streq(a->text, b->text));
}

static void join(struct snapshot *joined, struct row *into, const struct row *row, bool with_total,
		 uint32_t breaks)
{
	into->id = row->id ?: into->id;
	into->removed &= row->removed;
	into->active |= row->active;
	into->time_ns = count_add(into->time_ns, row->time_ns);
	into->folded = MAX(into->folded, row->folded);
	snapshot_add_row(joined, into, row);
	/* Totals from before a restart and after it are not to be added. */
	if (!with_total || breaks < into->breaks)
		return;
	if (breaks > into->breaks)
		memset(into->total, 0, joined->events->count * sizeof(uint64_t));
	into->breaks = breaks;
	counts_add(into->total, row->total, joined->events->count);
}

static int start(struct by_path *by_path, struct snapshot *snapshot, const struct snapshot *removed,
		 size_t count)
{
	/* The events of `removed` are the first of the snapshot's, and the only ones still counted.
	 */
	CLEANUP(event_set_unref)
	struct event_set *events = event_set_new((removed ?: snapshot)->events->count);
	struct snapshot *joined = events ? snapshot_new(events, count, snapshot->row_count) : NULL;

	by_path->snapshot = joined;
	by_path->rows = reallocarray(NULL, count, sizeof(struct row *));
	if (!joined || !by_path->rows)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		by_path->rows[i] = i < snapshot->row_count
					   ? &snapshot->rows[i]
					   : &removed->rows[i - snapshot->row_count];

	joined->heading = snapshot->heading;
	for (size_t i = 0; i < events->count; i++) {
		events->events[i] = snapshot->events->events[i];
		joined->states[i] = snapshot->states[i];
		if (joined->states[i].status == EVENT_UNSUPPORTED)
			joined->states[i].reason = events->events[i].unsupported;
	}
	for (size_t slot = 0; slot < SLOT_ROOT; slot++)
		join(joined, snapshot_owner(joined, slot), snapshot_owner(snapshot, slot), true, 0);
	return 0;
}

/* If only ended cgroups had the last path, and its totals are forgotten, its series is over. */
static void close_path(struct by_path *by_path)
{
	struct snapshot *joined = by_path->snapshot;

	if (joined->row_count > 0 && !by_path->has_total)
		cgroup_path_unref(joined->rows[--joined->row_count].path);
	by_path->has_total = false;
}

int by_path_step(struct by_path *by_path, struct snapshot *snapshot, const struct snapshot *removed,
		 int64_t *budget)
{
	size_t count = snapshot->row_count + (removed ? removed->row_count : 0);
	int r = by_path->rows ? 0 : start(by_path, snapshot, removed, count);
	struct snapshot *joined = by_path->snapshot;

	if (r == 0 && by_path->joined == 0)
		r = sort_step(&by_path->sort, by_path->rows, count, compare_paths, NULL, budget);
	if (r < 0)
		return r;
	do {
		const struct row *row = by_path->rows[by_path->joined++];
		/* The total of one that has ended is among the removed totals already. */
		bool with_total = !removed || !row->ended;

		if (joined->row_count == 0 ||
		    !is_same_path(joined->rows[joined->row_count - 1].path, row->path)) {
			close_path(by_path);
			snapshot_append(joined, row->path)->removed = true;
		}
		join(joined, &joined->rows[joined->row_count - 1], row, with_total,
		     removed ? 0 : row->breaks);
		by_path->has_total |= with_total;
	} while (by_path->joined < count && budget_spend(budget, ROW_COST));
	if (by_path->joined < count)
		return -EAGAIN;
	close_path(by_path);
	return 0;
}

void by_path_clear_at(struct by_path *by_path)
{
	snapshot_unref(by_path->snapshot);
	free(by_path->rows);
	sort_clear(&by_path->sort);
	*by_path = (struct by_path){ 0 };
}
