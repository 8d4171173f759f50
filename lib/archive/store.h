/* SPDX-License-Identifier: MIT */
/*
 * The archive's tables. Each level has one, with a row for each frame, by the clock of the frame's
 * last record. A block is one packed row, or a loose row and the parts after it.
 *
 * What looks for something returns 1 if it is found, and 0 if not.
 */
#pragma once

#include "archive/clock.h"
#include "archive/codec.h"
#include "archive/database.h"

/* Start from zeros, and open `database`. */
struct store {
	struct database database;
	struct codec codec;
	uint64_t damaged_blocks; /* that were passed over */
};

void store_close_at(struct store *store);

struct stored {
	uint64_t clock_ns, first_clock_ns; /* when its last and its first interval ended */
	enum form form;
	char instance[INSTANCE_SIZE];
	uint64_t seq;

	/* Its length and size, and running sums of those, so that no total takes a scan. */
	uint64_t ns_before, ns, bytes_before, bytes;
};

enum lookup {
	ROW_AFTER,     /* the first with a later clock */
	ROW_UP_TO,     /* the last with none later */
	OPENING_AFTER, /* the same two, leaving out parts */
	OPENING_UP_TO,
};

int store_find(struct store *store, enum level level, enum lookup lookup, uint64_t clock_ns,
	       struct stored *row);

/* The block with the first sound record after a clock. The caller owns it. */
int store_load(struct store *store, enum level level, uint64_t after_ns, struct block **block);

/* The era that has a clock. There is always one. */
int store_era(struct store *store, uint64_t clock_ns, struct era *era);

/* NULL if there are none. The caller frees it. */
int store_get_settings(struct store *store, char **json);

/* Each of these is one transaction. */

/* In place of any rows within its clocks. With `era`, that begins. It fills in the row's size. */
int store_put(struct store *store, enum level level, struct stored *row, const struct block *block,
	      const struct era *era);

/* Removes the rows up to a clock, and the eras that then have none; one by one if need be. */
int store_drop(struct store *store, enum level level, uint64_t clock_ns);

int store_put_settings(struct store *store, const char *json);
