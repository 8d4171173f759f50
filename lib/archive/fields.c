/* SPDX-License-Identifier: MIT */
/* One walk over the items serves both ways, so the two cannot disagree. */
#include "archive/fields.h"

#include <errno.h>

#include "history/item.h"

/* Owners whose slots are this far apart share their last values, which only costs space. */
#define REMEMBERED_SLOTS 4096

/* It joins the streams `in` into items; or splits `items` into the streams `out`. */
struct mover {
	bool joins;
	struct scanner *in, items;
	struct bytes *out;
	uint8_t *joined, *joined_end; /* the records say how much there will be */
	bool damaged, out_of_memory;
	uint64_t *last; /* by slot: its time, and its amounts */
};

static inline void put_byte(struct mover *mover, struct bytes *bytes, uint8_t byte)
{
	if (bytes->size < bytes->capacity || bytes_reserve(bytes, 1))
		bytes->data[bytes->size++] = byte;
	else
		mover->out_of_memory = true;
}

static inline void split_number(struct mover *mover, struct bytes *streams, uint64_t number)
{
	for (struct bytes *stream = streams;; stream = streams + 1, number >>= 7) {
		put_byte(mover, stream, (uint8_t)(number < 0x80 ? number : number | 0x80));
		if (number < 0x80)
			return;
	}
}

static inline uint64_t join_number(struct mover *mover, struct scanner *streams)
{
	uint64_t first;

	if (streams->next == streams->end) {
		mover->damaged = true;
		return 0;
	}
	first = *streams->next++;
	return first < 0x80 ? first : (first & 0x7f) | get_varint(streams + 1, UINT64_MAX) << 7;
}

/* A field with `last` has how each number differs from that one. Returns the number itself. */
static uint64_t move(struct mover *mover, size_t field, uint64_t *last)
{
	uint64_t number, code;

	if (!mover->joins) {
		number = get_varint(&mover->items, UINT64_MAX);
		code = last ? number - *last : number;
		split_number(mover, &mover->out[2 * field],
			     last ? (code << 1) ^ -(code >> 63) : code);
	} else {
		code = join_number(mover, &mover->in[2 * field]);
		number = last ? *last + ((code >> 1) ^ -(code & 1)) : code;
		if (mover->joined < mover->joined_end)
			mover->joined = put_varint(mover->joined, number);
		else
			mover->damaged = true;
	}
	if (last)
		*last = number;
	return number;
}

static void move_several(struct mover *mover, enum field field, size_t count)
{
	while (count-- > 0)
		move(mover, field, NULL);
}

static void move_text(struct mover *mover)
{
	const size_t stream = (size_t)2 * FIELD_TEXTS;
	const char *text = mover->joins ? get_text(&mover->in[stream]) : get_text(&mover->items);
	size_t size = strlen(text) + 1;

	if (!mover->joins)
		mover->out_of_memory |= !bytes_append(&mover->out[stream], text, 0, size);
	else if ((ptrdiff_t)size <= mover->joined_end - mover->joined)
		mover->joined = mempcpy(mover->joined, text, size);
	else
		mover->damaged = true;
}

static void move_counts(struct mover *mover, const struct block *block, uint64_t slot)
{
	uint64_t *last = mover->last + slot % REMEMBERED_SLOTS * (1 + block->stored_count);

	move(mover, FIELD_TIME, last);
	for (size_t i = 0; i < block->stored_count; i++)
		if (move(mover, FIELD_AMOUNTS + i, &last[1 + i]) == AMOUNT_IN_FULL)
			move_several(mover, FIELD_SCALING, 4);
}

static void move_item(struct mover *mover, const struct block *block, uint64_t *slot)
{
	uint64_t head = move(mover, FIELD_HEADS, NULL);

	switch (head % (1 << ITEM_KIND_BITS)) {
	case CHANGE_ADDED:
		move_several(mover, FIELD_TREE, 2);
		/* fallthrough */
	case CHANGE_RENAMED:
		move_text(mover);
		break;
	case CHANGE_FOLDED:
	case ITEM_MOVED:
		move_several(mover, FIELD_TREE, 1);
		break;
	case ITEM_FOLDED:
		move_several(mover, FIELD_TREE, 2);
		break;
	case ITEM_TOTALS:
		move_several(mover, FIELD_TOTALS, block->columns->count);
		break;
	case ITEM_PROCESS:
		move_several(mover, FIELD_PROCESSES, 2);
		move_several(mover, FIELD_PROCESSES, move(mover, FIELD_PROCESSES, NULL) ? 2 : 0);
		move_text(mover);
		break;
	case ITEM_COUNTS:
		move_counts(mover, block, *slot += head >> ITEM_KIND_BITS);
		break;
	case ITEM_BLAME:
		move(mover, FIELD_BLAME, NULL);
		if (move(mover, FIELD_HOLDERS, NULL) == BEHIND_GONE)
			move_text(mover);
		break;
	default:
		break;
	}
}

static size_t items_done(const struct mover *mover, const struct block *block)
{
	return (size_t)((mover->joins ? mover->joined : mover->items.next) - block->items.data);
}

static bool has_failed(const struct mover *mover)
{
	return mover->damaged || mover->items.damaged || mover->out_of_memory;
}

static int move_items(struct mover *mover, const struct block *block)
{
	auto_free uint64_t *last =
		calloc(REMEMBERED_SLOTS, (1 + block->stored_count) * sizeof(uint64_t));

	if (!last)
		return -ENOMEM;
	mover->last = last;
	for (size_t i = 0; i < block->record_count && !has_failed(mover); i++) {
		uint64_t slot = 0;

		while (items_done(mover, block) < block->records[i].end && !has_failed(mover))
			move_item(mover, block, &slot);
		mover->damaged |= items_done(mover, block) != block->records[i].end;
	}
	mover->last = NULL;
	return mover->out_of_memory ? -ENOMEM : has_failed(mover) ? -EBADMSG : 0;
}

/* Each of these has a copy of the walk, in which the mover lives in registers. */

__attribute__((flatten)) int fields_split(const struct block *block, struct bytes *streams)
{
	struct mover mover = {
		.items = scanner_of(&block->items),
		.out = streams,
	};

	return move_items(&mover, block);
}

__attribute__((flatten)) int fields_join(struct block *block, struct scanner *streams)
{
	size_t size = block_last(block)->end;
	uint8_t *start = bytes_reserve(&block->items, size + VARINT_SIZE_MAX);
	struct mover mover = { .joins = true, .in = streams, .joined = start };
	int r;

	if (!start)
		return -ENOMEM;
	mover.joined_end = start + size;
	r = move_items(&mover, block);
	bytes_finish(&block->items, mover.joined);
	for (size_t i = 0; r == 0 && i < stream_count(block); i++)
		if (streams[i].damaged || streams[i].next != streams[i].end)
			r = -EBADMSG;
	return r;
}
