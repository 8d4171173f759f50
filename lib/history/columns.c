/* SPDX-License-Identifier: MIT */
#include "history/columns.h"

#include <errno.h>

/* Room is made everywhere first, so that the change happens whole or not at all. */
struct remap {
	size_t old_count, count;
	int source[COLUMNS_MAX]; /* each column's old index, or negative if it starts from 0 */
	bool making_room, restarts;
};

static void move_values(const struct remap *remap, char *values, size_t size)
{
	char old[COLUMNS_MAX * sizeof(struct amount)];

	memcpy(old, values, remap->old_count * size);
	memset(values, 0, remap->count * size);
	for (size_t i = 0; i < remap->count; i++)
		if (remap->source[i] >= 0)
			memcpy(values + i * size, old + (size_t)remap->source[i] * size, size);
}

static bool remap_array(const struct remap *remap, void *array_at, size_t size)
{
	char *values = *(char **)array_at;

	if (values && remap->making_room)
		return grow_array(array_at, &(size_t){ remap->old_count }, remap->count, size);
	if (values)
		move_values(remap, values, size);
	return true;
}

static bool remap_totals(const struct remap *remap, uint64_t **totals)
{
	if (!remap_array(remap, totals, sizeof(uint64_t)))
		return false;
	if (*totals && remap->restarts && !remap->making_room)
		memset(*totals, 0, remap->count * sizeof(uint64_t));
	return true;
}

static bool remap_all(struct catalog *catalog, const struct remap *remap)
{
	struct cgroup_path *path = catalog->keeps_paths ? catalog->paths->by_text : NULL;

	for (size_t i = 0; i < SLOT_ROOT + catalog->count; i++) {
		struct cgroup_entry *entry =
			i < SLOT_ROOT ? catalog->by_slot[i] : catalog->entries[i - SLOT_ROOT];

		if (!remap_totals(remap, &entry->totals) ||
		    !remap_array(remap, &entry->sums, sizeof(struct amount)))
			return false;
	}
	for (; path; path = path->hh.next)
		if (!remap_totals(remap, &path->removed_totals))
			return false;
	return true;
}

int columns_change(struct catalog *catalog, const struct block *block)
{
	struct remap remap = { .count = block->columns->count,
			       .making_room = true,
			       .restarts = catalog->restarts != block->restarts };

	if (catalog->columns)
		remap.old_count = catalog->columns->count;
	for (size_t i = 0; i < remap.count; i++)
		remap.source[i] =
			event_set_find_name(catalog->columns, block->columns->events[i].name);
	if (!remap_all(catalog, &remap))
		return -ENOMEM;
	remap.making_room = false;
	remap_all(catalog, &remap);
	move_values(&remap, (char *)catalog->states, sizeof(struct column_state));

	event_set_unref(catalog->columns);
	catalog->columns = event_set_ref(block->columns);
	catalog->restarts = block->restarts;
	return 0;
}
