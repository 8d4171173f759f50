/* SPDX-License-Identifier: MIT */
#include "history/block.h"

#include <errno.h>

/* Times and lengths come from two clocks. With less between them, records stay in order. */
bool record_is_stepped(const struct record *record, uint64_t before_ns)
{
	uint64_t start_ns = record_start(record);

	return MAX(start_ns, before_ns) - MIN(start_ns, before_ns) >
	       MIN(record_interval_ns(record) / 2, NS_PER_S);
}

struct block *block_new(struct event_set *columns, size_t counted)
{
	struct block *block = calloc(1, sizeof(*block));

	if (!block)
		return NULL;
	block->references = 1;
	block->columns = columns ? event_set_ref(columns) : NULL;
	block->counted = counted;
	block->wait_column = -1;
	for (size_t i = 0; columns && i < counted; i++) {
		if (columns->events[i].unsupported[0])
			continue;
		block->stored[block->stored_count++] = (uint8_t)i;
		if (streq(columns->events[i].name, CPU_WAIT_EVENT))
			block->wait_column = (int)i;
	}
	return block;
}

struct block *block_ref(struct block *block)
{
	block->references++;
	return block;
}

void block_unref(struct block *block)
{
	if (!block || --block->references > 0)
		return;
	event_set_unref(block->columns);
	free(block->items.data);
	free(block->names.data);
	free(block->records);
	free(block);
}

struct block *block_new_like(const struct block *other)
{
	struct block *block = block_new(other->columns, other->counted);

	if (!block)
		return NULL;
	block->restarts = other->restarts;
	block->tells_idle = other->tells_idle;
	block->has_processes = other->has_processes;
	memcpy(block->measured, other->measured, sizeof(block->measured));
	block->author = other->author;
	block->shift_ns = other->shift_ns;
	return block;
}

bool block_is_like(const struct block *a, const struct block *b)
{
	return streq(a->author.instance, b->author.instance) && a->restarts == b->restarts &&
	       a->has_processes == b->has_processes && a->counted == b->counted &&
	       event_set_equals(a->columns, b->columns);
}

int block_extend(struct block *block, const struct block *other, size_t first, size_t end)
{
	size_t offset = block_offset(other, first), size = block->items.size;

	if (!GROW(block->records, block->record_capacity, block->record_count + end - first) ||
	    !bytes_append(&block->names, other->names.data, 0, other->names.size) ||
	    !bytes_append(&block->items, other->items.data, offset,
			  block_offset(other, end) - offset))
		return -ENOMEM;
	for (size_t i = first; i < end; i++) {
		block->records[block->record_count] = other->records[i];
		block->records[block->record_count++].end += size - offset;
	}
	return 0;
}

struct block *block_copy(const struct block *block, size_t first, size_t end, bool opens)
{
	CLEANUP(block_unref)
	struct block *copy = opens ? block_new_like(block) : block_new(NULL, 0);

	if (!copy)
		return NULL;
	copy->author = block->author;
	copy->opening_size = opens ? block->opening_size : 0;
	if (!bytes_append(&copy->items, block->items.data, 0, copy->opening_size) ||
	    block_extend(copy, block, first, end) < 0)
		return NULL;
	return TAKE(copy);
}
