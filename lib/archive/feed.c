/* SPDX-License-Identifier: MIT */
#include "archive/feed.h"

struct fed_block {
	struct block *block;
	struct author author;
	struct fed_block *prev, *next;
};

static void forget_oldest(struct feed *feed)
{
	struct fed_block *oldest = feed->blocks;

	DL_DELETE(feed->blocks, oldest);
	block_unref(oldest->block);
	free(oldest);
}

static size_t first_untaken(const struct feed *feed, const struct block *block)
{
	return count_since(feed->taken_seq + 1, block_first_seq(block));
}

static void lose(struct feed *feed, const struct record *record)
{
	if (record_is_stepped(record, feed->lost_to_ns))
		feed->lost_from_ns = record_start(record);
	feed->lost_to_ns = record->time_ns;
	feed->lost_ns += record->length_ns;
	feed->waiting_ns -= record->length_ns;
}

/* Passes the intervals up to `seq`. The last block stays, since the history may add to it. */
static void advance(struct feed *feed, uint64_t seq, bool written)
{
	for (; feed->blocks; forget_oldest(feed)) {
		const struct block *block = feed->blocks->block;

		for (size_t i = first_untaken(feed, block);
		     i < block->record_count && block->records[i].seq <= seq; i++) {
			feed->taken_seq = block->records[i].seq;
			if (written)
				feed->waiting_ns -= block->records[i].length_ns;
			else
				lose(feed, &block->records[i]);
		}
		if (feed->taken_seq < block_last(block)->seq || !feed->blocks->next)
			return;
	}
}

static size_t bytes_held(const struct feed *feed)
{
	size_t bytes = 0;

	for (const struct fed_block *fed = feed->blocks; fed; fed = fed->next)
		bytes += block_bytes(fed->block) - fed->block->extra_bytes;
	return bytes;
}

void feed_note(struct feed *feed, const struct history *history, const struct author *author)
{
	const struct block_source *source = history_source(history);
	struct block *block = source->find(source, source->latest);
	struct fed_block *fed;

	if (feed->blocks && feed->blocks->prev->block == block) {
		feed->waiting_ns += block_last(block)->length_ns;
		return;
	}
	fed = malloc(sizeof(*fed));
	if (!fed)
		return;
	*fed = (struct fed_block){ .block = block_ref(block), .author = *author };
	DL_APPEND(feed->blocks, fed);
	for (size_t i = 0; i < block->record_count; i++)
		feed->waiting_ns += block->records[i].length_ns;
	advance(feed, feed->taken_seq, true);
	/* The block that has just ended is never given up: it may be in the writer's hands. */
	while (feed->blocks != fed && feed->blocks != fed->prev &&
	       bytes_held(feed) > FEED_BYTES_MAX)
		advance(feed, block_last(feed->blocks->block)->seq, false);
}

struct block *feed_next(const struct feed *feed, const struct history *history)
{
	const struct block *block = feed->blocks ? feed->blocks->block : NULL;
	CLEANUP(block_unref) struct block *copy = NULL;
	size_t first;

	if (!block || feed->taken_seq >= block_last(block)->seq)
		return NULL;
	first = feed->needs_opening ? 0 : first_untaken(feed, block);
	copy = block_copy(block, first, block->record_count, first == 0);
	if (!copy || history_copy_names(history, copy) < 0)
		return NULL;
	copy->author = feed->blocks->author;
	return TAKE(copy);
}

void feed_settle(struct feed *feed, uint64_t seq, int result)
{
	feed->needs_opening = result < 0;
	if (result == 0)
		advance(feed, seq, true);
}

void feed_clear_at(struct feed *feed)
{
	while (feed->blocks)
		forget_oldest(feed);
}
