/* SPDX-License-Identifier: MIT */
/* Reads blocks forward into a catalog. This is the only way in which counts leave a block. */
#pragma once

#include "history/catalog.h"
#include "history/source.h"

/* Start from zeros, and set `catalog.paths`. */
struct replay {
	struct catalog catalog;
	struct block *block;
	struct position position;
	bool within; /* a record has been begun */
};

/*
 * Makes the catalog sum the intervals `first` to `last`. It must be fresh, or not have reached
 * `first` when this is first called. Fails with -ESTALE if a block has left the source meanwhile,
 * or -EBADMSG. After -ENOMEM it can go on.
 */
int replay_step(struct replay *replay, const struct block_source *source, uint64_t first,
		uint64_t last, int64_t *budget);

/* Goes to the start of a block: any if it is fresh, or else the next. The above does so itself. */
int replay_enter(struct replay *replay, struct block *block);

/* Whether it can go on to an interval, and that is no more work than starting afresh. */
bool replay_leads_to(const struct replay *replay, uint64_t seq);

/* Makes it fresh again. */
int replay_release(struct replay *replay, int64_t *budget);

/* The memory that it holds, roughly. */
size_t replay_bytes(const struct replay *replay);
