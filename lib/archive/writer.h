/* SPDX-License-Identifier: MIT */
/*
 * Adds records to an archive, each in a transaction of its own. When a minute or an hour is over it
 * sums that up, and when a block is full it packs it. It goes by what is in the file alone, so what
 * a crash cut short is done at the next start, by the same code.
 */
#pragma once

#include "archive/reach.h"
#include "archive/settings.h"
#include "model/name-table.h"

/* The block of a level that is being added to. */
struct open_block {
	struct block *heading;	 /* it has no records; NULL if no block is open */
	struct name_table names; /* that it has already */
	struct record last;
	size_t records, bytes, opening_size;
	uint64_t length_ns;
};

/* Start from zeros. After a failure, `store.database.error` says why, and it is to be closed. */
struct writer {
	struct store store;
	struct archive_limits limits;
	struct archive_settings settings;
	struct reach reach;

	struct open_block open[LEVELS];
	uint64_t summed_ns[LEVELS]; /* the clock up to which the next level has its records */
	uint64_t shift_ns;
	uint64_t room_bytes; /* that can surely be added within the limit */
	bool untidy;	     /* something may have become too old */
};

/* With no `limits` it makes an export. `path` exists, and may be empty. `json` is the settings. */
int writer_open(struct writer *writer, const char *path, const struct archive_limits *limits,
		const char *json);

/*
 * Takes a block or a part, in order of time, and leaves out what it has already. Fails with -ESTALE
 * for a part where it needs an opening: give it the whole block, and it goes on.
 */
int writer_append(struct writer *writer, enum level level, struct block *block);

/* Packs what is loose, and leaves the file as small as it can be. */
int writer_finish(struct writer *writer);

void writer_close_at(struct writer *writer);
