/* SPDX-License-Identifier: MIT */
/*
 * A block is a run of intervals that can be read with nothing else at hand. Its bytes are a list of
 * items. The first of them, its *opening*, name the cgroups that existed and give their totals.
 * Then comes a *record* for each interval: the changes to the tree, the counts of those that ran,
 * and the busiest processes. Totals run forward from the opening.
 *
 * A record can also be a *summary*: the sum of intervals that followed each other.
 */
#pragma once

#include <limits.h>

#include "common/bytes.h"
#include "model/interval.h"

/*
 * A *column* is an event that has been counted at some time. It is known by the event's name, which
 * means the same after a reload or a restart. Past this limit, the longest uncounted is forgotten.
 */
#define COLUMNS_MAX ((size_t)2 * EVENTS_MAX)

/* Above every slot that max_cgroups allows, and the spare ones of a summary. */
#define SLOTS_MAX (1U << 21)

struct record {
	uint64_t first_seq, seq; /* equal unless it is a summary */
	uint64_t first_time_ns;	 /* when its first interval ended */

	uint64_t time_ns, length_ns, elapsed_ns, gap_ns; /* as in the interval */
	unsigned cpus;
	size_t end; /* of its items */
};

static inline uint64_t record_start(const struct record *record)
{
	return count_since(record->time_ns, record->length_ns);
}

static inline uint64_t record_middle(const struct record *record)
{
	return count_since(record->time_ns, record->length_ns / 2);
}

/* The mean length of its intervals. */
static inline uint64_t record_interval_ns(const struct record *record)
{
	return record->length_ns / (record->seq - record->first_seq + 1);
}

/* Whether the clock was set between the end of the interval before, and that of this record. */
bool record_is_stepped(const struct record *record, uint64_t before_ns);

#define INSTANCE_SIZE 33

/* Who counted a block. */
struct author {
	char host[3 * HOST_NAME_MAX + 1], instance[INSTANCE_SIZE], engine[16];
};

/*
 * Only ever added to, so a reader can stop and go on while it grows. The clock is not set within
 * one. A *part* is a block that only continues another: it has records and names, and no columns.
 */
struct block {
	atomic_uint references;
	uint64_t restarts; /* how often totals had begun again */
	bool tells_idle, has_processes;

	struct event_set *columns;  /* those counted in this block first */
	size_t counted;		    /* how many those are */
	bool measured[COLUMNS_MAX]; /* it had a count before this block */
	uint8_t stored[EVENTS_MAX]; /* the columns that records have: counted, and supported */
	size_t stored_count;
	int wait_column; /* that of cpu-wait if it is stored, or negative */

	struct bytes items;
	size_t opening_size;
	struct record *records;
	size_t record_count, record_capacity;

	size_t extra_bytes; /* that the history counts it for, beyond its own */

	/* The history has these once for all its blocks. A block that leaves it takes them along.
	 */
	struct author author;
	struct bytes names; /* see name_table_save() */
	uint64_t shift_ns;  /* added to a time, it gives the archive's clock: see archive/clock.h */
};

/* The first `counted` columns are being counted; NULL makes a part. NULL if out of memory. */
struct block *block_new(struct event_set *columns, size_t counted);
struct block *block_ref(struct block *block);
void block_unref(struct block *block);
DEFINE_CLEANUP(struct block *, block_unref)

/* An empty block with the columns, the author and the shift of another. NULL if out of memory. */
struct block *block_new_like(const struct block *other);

/* Whether the records of one could be in the other. */
bool block_is_like(const struct block *a, const struct block *b);

/* Appends another's records from `first` and below `end`, and its names. Fails with -ENOMEM. */
int block_extend(struct block *block, const struct block *other, size_t first, size_t end);

/* Those records as a part; or, with `opens` and from the first, as a block. NULL without memory. */
struct block *block_copy(const struct block *block, size_t first, size_t end, bool opens);

/* A block has at least one record once it is shared. */
static inline const struct record *block_last(const struct block *block)
{
	return &block->records[block->record_count - 1];
}

static inline uint64_t block_first_seq(const struct block *block)
{
	return block->records[0].first_seq;
}

static inline uint64_t block_end_seq(const struct block *block)
{
	return block_last(block)->seq + 1;
}

/* Where the items of a record begin. */
static inline size_t block_offset(const struct block *block, size_t index)
{
	return index ? block->records[index - 1].end : block->opening_size;
}

static inline size_t block_bytes(const struct block *block)
{
	return sizeof(*block) + block->items.size + block->record_count * sizeof(struct record) +
	       block->names.size + block->extra_bytes;
}
