/* SPDX-License-Identifier: MIT */
/* Writes and reads the items of a block. Archives hold these bytes: see docs/archive-format.md. */
#pragma once

#include "history/block.h"

/* An item is a change to the tree, or one of these. */
enum {
	ITEM_TOTALS = CHANGE_DROPPED + 1, /* of an owner's own tasks and its ended children */
	ITEM_PROCESS,			  /* one of the busiest in one interval */
	ITEM_COUNTS,			  /* an owner's `self` in one interval */
	ITEM_BLAME,			  /* part of the cpu-wait in those counts */

	/* Only summaries have these. */
	ITEM_MOVED,  /* a cgroup gives up its slot for a spare one */
	ITEM_FOLDED, /* how many descendants were charged to it meanwhile */
};

#define ITEM_KIND_BITS 4

/* What an amount starts with, and what stands for a holder without a slot. */
enum {
	AMOUNT_IS_TIME,
	AMOUNT_IN_FULL,
	AMOUNT_PLAIN,
};

enum {
	BEHIND_IDLE,
	BEHIND_UNKNOWN,
	BEHIND_GONE,
};

struct folding {
	uint32_t untracked; /* the most at one time */
	uint32_t gone;	    /* tracked, but too small to keep */
};

struct item {
	unsigned kind;
	struct change change; /* `slot` is set for every kind; `name` points into the block */
	uint64_t time_ns;
	union {
		struct blame blame; /* for a holder that has gone, `name` is its path */
		struct process_time process;
		uint32_t spare_slot;
		struct folding folding;
		uint64_t totals[COLUMNS_MAX];
		struct amount amounts[EVENTS_MAX]; /* by column; only the stored ones are set */
	};
};

/* Each appends an item, or fails with -ENOMEM and appends nothing. */
int items_put_change(struct bytes *items, const struct change *change);
int block_put_totals(struct block *block, uint32_t slot, const uint64_t *totals);
int block_put_process(struct block *block, const struct process_time *process);
int block_put_move(struct block *block, uint32_t slot, uint32_t spare_slot);
int block_put_folding(struct block *block, uint32_t slot, struct folding folding);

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
