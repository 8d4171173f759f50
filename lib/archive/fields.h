/* SPDX-License-Identifier: MIT */
/*
 * Sorts the numbers of a block's items by what they mean, so that like stands beside like and
 * compresses well. Each *field* has two streams: the first bytes of its numbers, which are mostly
 * noise, and their other bytes.
 */
#pragma once

#include "history/block.h"

enum field {
	FIELD_HEADS,
	FIELD_TEXTS,
	FIELD_TREE,
	FIELD_TOTALS,
	FIELD_PROCESSES,
	FIELD_BLAME,
	FIELD_HOLDERS,
	FIELD_SCALING,
	FIELD_TIME,
	FIELD_AMOUNTS, /* and one more for each further stored column */
};

#define STREAMS_MAX (2 * (FIELD_AMOUNTS + EVENTS_MAX))

static inline size_t stream_count(const struct block *block)
{
	return 2 * (FIELD_AMOUNTS + block->stored_count);
}

/* Appends to `streams`. Fails with -EBADMSG or -ENOMEM. */
int fields_split(const struct block *block, struct bytes *streams);

/* Undoes that, for a block that has its columns and records but no items. */
int fields_join(struct block *block, struct scanner *streams);
