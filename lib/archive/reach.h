/* SPDX-License-Identifier: MIT */
/* What an archive holds, how its space is shared out, and how far back it will reach. */
#pragma once

#include "archive/store.h"
#include "model/status.h"

/* The oldest and the latest row of a level; all are zeros while it has none. */
struct level_ends {
	struct stored first, last;
	struct stored opening; /* of the last block */
};

static inline uint64_t level_bytes(const struct level_ends *ends)
{
	return count_since(ends->last.bytes_before + ends->last.bytes, ends->first.bytes_before);
}

struct reach {
	struct level_ends levels[LEVELS];

	/* Times of day. `start_ns` is 0 while it is empty. */
	uint64_t start_ns, end_ns;
	uint64_t repeated_ns; /* the clock was set back, so a time up to this may have come twice */
};

int reach_read(struct store *store, struct reach *reach);

/* The latest row of any level. It is all zeros if there is none. */
const struct stored *reach_latest(const struct reach *reach);

/* The clocks at which the oldest record starts, and the latest ends. */
uint64_t reach_first_clock(const struct reach *reach);

static inline uint64_t reach_clock(const struct reach *reach)
{
	return reach_latest(reach)->clock_ns;
}

/* Space is given back by whole blocks, so no block is to be a large part of a limit. */
#define BLOCKS_IN_LIMIT 16
#define FULL_BYTES ((size_t)4 << 20)

/* How `archive_size` is divided. The rest of it is the log's index. */
struct space {
	uint64_t log_bytes, file_bytes;
	uint64_t used_bytes; /* of the file; the rest is for the next change */
};

struct space space_of(uint64_t bytes);

/* The finest level that has more than a quarter of the bytes, so that none is left with nothing. */
enum level level_to_shrink(const double bytes[LEVELS]);

/* Without `limits`, only what it holds. */
void reach_stats(const struct reach *reach, const struct archive_limits *limits,
		 uint64_t interval_ns, struct stats *stats);
