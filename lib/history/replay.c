/* SPDX-License-Identifier: MIT */
#include "history/replay.h"

#include <errno.h>

#include "history/record.h"

#define RECORD_COST 100
#define COLUMN_COST 15
#define CHANGE_COST 600
#define VISIT_COST 20 /* of a cgroup, by a rename or a change of columns */

static size_t catalog_bytes(const struct catalog *catalog)
{
	return catalog->count *
	       (sizeof(struct cgroup_entry) +
		catalog->columns->count * (sizeof(uint64_t) + sizeof(struct amount)));
}

static int64_t item_cost(const struct replay *replay, const struct item *item)
{
	if (item->kind == ITEM_PROCESS && replay->catalog.sums_processes)
		return CHANGE_COST;
	if (item->kind >= ITEM_TOTALS)
		return COLUMN_COST * (int64_t)(1 + replay->block->stored_count);
	if (item->kind == CHANGE_RENAMED)
		return CHANGE_COST + VISIT_COST * (int64_t)replay->catalog.count;
	return CHANGE_COST;
}

static int read_items(struct replay *replay, size_t end, int64_t *budget)
{
	struct catalog *catalog = &replay->catalog;
	struct item item;

	while (replay->position.offset < end) {
		struct position next = replay->position;
		int r = block_read_item(replay->block, &next, end, &item)
				?: catalog_apply(catalog, replay->block, &item);

		if (r < 0)
			return r;
		replay->position = next;
		if (replay->bytes_max && item.kind != ITEM_COUNTS &&
		    catalog_bytes(catalog) + catalog->paths->bytes + catalog->paths->names.bytes >
			    replay->bytes_max)
			return -E2BIG;
		if (!budget_spend(budget, item_cost(replay, &item)))
			return -EAGAIN;
	}
	replay->position.slot = 0;
	return 0;
}

static int read_record(struct replay *replay, enum record_use use, int64_t *budget)
{
	struct catalog *catalog = &replay->catalog;
	const struct record *record = &replay->block->records[replay->index];
	int r;

	if (!budget_spend(budget, RECORD_COST))
		return -EAGAIN;
	if (!replay->within)
		catalog_begin_record(catalog, record, use, budget);
	replay->within = true;
	r = read_items(replay, record->end, budget);
	if (r < 0)
		return r;
	replay->within = false;
	replay->index++;
	catalog_end_record(catalog, replay->block, record);
	return catalog->count > catalog->ended_count ? 0 : -EBADMSG;
}

/* Summaries and intervals give a cgroup the same slot, so any record can follow any other. */
static int enter(struct replay *replay, const struct place *place, bool begins, int64_t *budget)
{
	struct catalog *catalog = &replay->catalog;
	bool follows = replay->block && place->follows;
	int r = follows ? 0 : begins ? replay_release(replay, budget) : catalog_break(catalog);

	if (r < 0)
		return r;
	if (place->block->columns != catalog->columns)
		*budget -= (int64_t)(catalog->count *
				     (VISIT_COST + COLUMN_COST * place->block->columns->count));
	if (catalog_enter_block(catalog, place->block) < 0)
		return -ENOMEM;
	block_unref(replay->block);
	replay->block = block_ref(place->block);
	replay->index = follows ? place->index : 0;
	replay->position.offset = follows ? block_offset(place->block, place->index) : 0;
	return 0;
}

static int read_up_to(struct replay *replay, const struct place *place, bool begins,
		      int64_t *budget)
{
	int r = 0;

	if (!replay->block || replay->block != place->block || replay->index > place->index)
		r = enter(replay, place, begins, budget);
	if (r == 0 && !replay->within)
		r = read_items(replay, place->block->opening_size, budget);
	while (r == 0 && replay->index < place->index)
		r = read_record(replay, begins ? RECORD_SKIP : RECORD_PASS, budget);
	return r;
}

int replay_seek(struct replay *replay, const struct place *place, int64_t *budget)
{
	return read_up_to(replay, place, true, budget);
}

int replay_add(struct replay *replay, const struct place *place, bool begins, int64_t *budget)
{
	return read_up_to(replay, place, begins, budget)
		       ?: read_record(replay, begins ? RECORD_FIRST : RECORD_MORE, budget);
}

int replay_step(struct replay *replay, const struct block_source *source, uint64_t first,
		uint64_t last, int64_t *budget)
{
	const struct catalog *catalog = &replay->catalog;

	for (;;) {
		bool begun = catalog->intervals > 0 && catalog->heading.first_seq == first;
		uint64_t seq = begun ? catalog->heading.seq + 1 : first;
		struct block *block = seq <= last ? source->find(source, seq) : NULL;
		int r;

		if (!block)
			return seq > last ? 0 : -ESTALE;
		r = replay_add(replay,
			       &(struct place){ block, seq - block_first_seq(block),
						seq == catalog->heading.seq + 1 },
			       !begun, budget);
		if (r < 0)
			return r;
	}
}

struct block *replay_reopen(const struct replay *replay, size_t end)
{
	CLEANUP(block_unref) struct block *block = block_new_like(replay->block);

	if (!block || record_opening(block, &replay->catalog) < 0 ||
	    block_extend(block, replay->block, replay->index, end) < 0)
		return NULL;
	return TAKE(block);
}

int replay_release(struct replay *replay, int64_t *budget)
{
	block_unref(TAKE(replay->block));
	replay->within = false;
	replay->position.slot = 0;
	return catalog_release(&replay->catalog, budget);
}

size_t replay_bytes(const struct replay *replay)
{
	return replay->block ? replay->block->items.capacity + catalog_bytes(&replay->catalog) : 0;
}
