/* SPDX-License-Identifier: MIT */
/* Reads blocks forward into a catalog. This is the only way in which counts leave a block. */
#pragma once

#include "history/catalog.h"
#include "history/source.h"

/* A record that is to be read. */
struct place {
	struct block *block;
	size_t index;

	/* It starts with the interval after the last one read. Then no opening is needed. */
	bool follows;
};

static inline const struct record *place_record(const struct place *place)
{
	return &place->block->records[place->index];
}

/* Start from zeros, and set `catalog.paths`. */
struct replay {
	struct catalog catalog;
	size_t bytes_max; /* for the catalog, its paths and their names; 0 for no limit */

	struct block *block;
	size_t index; /* of the next record */
	struct position position;
	bool within; /* that record has been begun */
};

/*
 * Adds a record to the catalog's sum, or begins a sum with it. Fails with -EBADMSG, or with -E2BIG
 * past `bytes_max`. After -EAGAIN and -ENOMEM it goes on if it is given the same.
 */
int replay_add(struct replay *replay, const struct place *place, bool begins, int64_t *budget);

/* Only reads up to the record, so that the catalog is as it was just before. */
int replay_seek(struct replay *replay, const struct place *place, int64_t *budget);

/* Sums the intervals `first` to `last`. Also fails with -ESTALE if one has left the source. */
int replay_step(struct replay *replay, const struct block_source *source, uint64_t first,
		uint64_t last, int64_t *budget);

/* After replay_seek(): a block of the records from there and below `end`. NULL without memory. */
struct block *replay_reopen(const struct replay *replay, size_t end);

/* Makes it fresh again. */
int replay_release(struct replay *replay, int64_t *budget);

/* The memory that it holds, roughly. */
size_t replay_bytes(const struct replay *replay);
