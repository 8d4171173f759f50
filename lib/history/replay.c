/* SPDX-License-Identifier: MIT */
#include "history/replay.h"

#include <errno.h>

#define RECORD_COST 100
#define COLUMN_COST 15
#define CHANGE_COST 600
#define VISIT_COST 20 /* of a cgroup, by a rename or a change of columns */

int replay_enter(struct replay *replay, struct block *block)
{
	if (!block)
		return -ESTALE;
	if (catalog_enter_block(&replay->catalog, block) < 0)
		return -ENOMEM;
	/* One that comes from the block before knows what the opening says. */
	replay->position.offset = replay->block ? block->opening_size : 0;
	block_unref(replay->block);
	replay->block = block_ref(block);
	return 0;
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

static int read_record(struct replay *replay, int64_t *budget)
{
	struct catalog *catalog = &replay->catalog;
	const struct block *block = replay->block;
	const struct record *record = &block->records[catalog->heading.seq + 1 - block->first_seq];
	struct item item;

	if (!replay->within)
		catalog_begin_record(catalog, record, budget);
	replay->within = true;
	while (replay->position.offset < record->end) {
		struct position next = replay->position;
		int r = block_read_item(block, &next, record->end, &item)
				?: catalog_apply(catalog, block, &item);

		if (r < 0)
			return r;
		replay->position = next;
		if (!budget_spend(budget, item_cost(replay, &item)))
			return -EAGAIN;
	}
	replay->within = false;
	replay->position.slot = 0;
	catalog_end_record(catalog, block, record);
	return catalog->count > 0 ? 0 : -EBADMSG;
}

static int enter_next(struct replay *replay, const struct block_source *source, int64_t *budget)
{
	const struct catalog *catalog = &replay->catalog;
	struct block *block = source->find(source, catalog->heading.seq + 1);

	if (block && block->columns != catalog->columns)
		*budget -= (int64_t)(catalog->count *
				     (VISIT_COST + COLUMN_COST * block->columns->count));
	return replay_enter(replay, block);
}

int replay_step(struct replay *replay, const struct block_source *source, uint64_t first,
		uint64_t last, int64_t *budget)
{
	struct snapshot_heading *heading = &replay->catalog.heading;
	int r = replay->block ? 0 : replay_enter(replay, source->find(source, first));

	heading->first_seq = first;
	while (r == 0 && heading->seq < last) {
		if (!budget_spend(budget, RECORD_COST))
			return -EAGAIN;
		if (heading->seq + 1 == block_end_seq(replay->block))
			r = enter_next(replay, source, budget);
		if (r == 0)
			r = read_record(replay, budget);
	}
	return r;
}

bool replay_leads_to(const struct replay *replay, uint64_t seq)
{
	uint64_t next = replay->catalog.heading.seq + 1;

	return replay->block && !replay->within &&
	       (next == seq || (next < seq && seq < block_end_seq(replay->block)));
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
	if (!replay->block)
		return 0;
	return replay->block->items.capacity +
	       replay->catalog.count * (sizeof(struct cgroup_entry) +
					replay->catalog.columns->count *
						(sizeof(uint64_t) + sizeof(struct amount)));
}
