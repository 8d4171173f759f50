/* SPDX-License-Identifier: MIT */
/*
 * A block is a run of intervals that can be read with nothing else at hand. Its bytes are a list of
 * items. The first of them, its *opening*, name the cgroups that existed and give their totals.
 * Then comes a *record* for each interval: the changes to the tree, the counts of those that ran,
 * and the busiest processes. Totals run forward from the opening.
 */
#pragma once

#include "model/interval.h"

/*
 * A *column* is an event that has been counted at some time. It is known by the event's name, which
 * means the same after a reload or a restart. Past this limit, the longest uncounted is forgotten.
 */
#define COLUMNS_MAX ((size_t)2 * EVENTS_MAX)

/* Above every slot that max_cgroups allows. */
#define SLOTS_MAX (1U << 21)

/* Items that are being written. Start from zeros. */
struct items {
	uint8_t *bytes;
	size_t size, capacity;
};

struct record {
	uint64_t time_ns, length_ns, elapsed_ns, gap_ns; /* as in the interval */
	unsigned cpus;
	size_t end; /* of its items */
};

/* Only ever added to, so a reader can stop and go on while it grows. */
struct block {
	unsigned references;
	uint64_t first_seq;
	uint64_t restarts; /* how often totals had begun again */
	bool tells_idle, has_processes;

	struct event_set *columns;  /* those counted in this block first */
	bool measured[COLUMNS_MAX]; /* it had a count before this block */
	uint8_t stored[EVENTS_MAX]; /* the columns that records have: counted, and supported */
	size_t stored_count;
	int wait_column; /* that of cpu-wait if it is stored, or negative */

	struct items items;
	size_t opening_size;
	struct record *records;
	size_t record_count, record_capacity;

	size_t extra_bytes; /* that the history counts it for, beyond its own */
};

/* The first `counted` columns are being counted. NULL if out of memory. */
struct block *block_new(uint64_t first_seq, struct event_set *columns, size_t counted);
struct block *block_ref(struct block *block);
void block_unref(struct block *block);
DEFINE_CLEANUP(struct block *, block_unref)

static inline uint64_t block_end_seq(const struct block *block)
{
	return block->first_seq + block->record_count;
}

static inline size_t block_bytes(const struct block *block)
{
	return sizeof(*block) + block->items.size + block->record_count * sizeof(struct record) +
	       block->extra_bytes;
}

/* An item is a change to the tree, or one of these. */
enum {
	ITEM_TOTALS = CHANGE_DROPPED + 1, /* of an owner's own tasks and its ended children */
	ITEM_PROCESS,			  /* one of the busiest in one interval */
	ITEM_COUNTS,			  /* an owner's `self` in one interval */
	ITEM_BLAME,			  /* part of the cpu-wait in those counts */
};

struct item {
	unsigned kind;
	struct change change; /* `slot` is set for every kind; `name` points into the block */
	uint64_t time_ns;
	union {
		struct blame blame; /* for a holder that has gone, `name` is its path */
		struct process_time process;
		uint64_t totals[COLUMNS_MAX];
		struct amount amounts[EVENTS_MAX]; /* by column; only the stored ones are set */
	};
};

/* Each appends an item, or fails with -ENOMEM and appends nothing. */
int items_put_change(struct items *items, const struct change *change);
int block_put_totals(struct block *block, uint32_t slot, const uint64_t *totals);
int block_put_process(struct block *block, const struct process_time *process);

/* `step` is the slot, less that of the record's last counts. */
int block_put_counts(struct block *block, uint32_t step, uint64_t time_ns,
		     const struct amount *amounts);

/* For the last counts. `gone` is the holder's path as the kernel has it, or NULL. */
int block_put_blame(struct block *block, const struct blame *blame, const char *gone);

struct position {
	size_t offset;
	uint32_t slot; /* of the record's last counts; 0 before the first */
};

/* Reads the item there, and moves past it. -EBADMSG unless it is whole before `end`. */
int block_read_item(const struct block *block, struct position *position, size_t end,
		    struct item *item);
