/* SPDX-License-Identifier: MIT */
/* Reads the records of a level that no summary has yet, and sums them up for the next level. */
#pragma once

#include "archive/store.h"
#include "archive/summary.h"

/* Start from zeros, and set the first three and `paths.rules`, by which names are found. */
struct summarizer {
	struct store *store;
	enum level level;
	uint64_t clock_ns; /* of the last record that was read */

	struct path_table paths;
	struct replay replay;
	struct place place;
};

/* Whether a record, of a block like the one before, belongs in one summary with that record. */
bool summary_goes_on(enum level level, const struct record *before, const struct record *record);

/* Returns 1 with the next summary, which the caller owns, or 0 if the level has no more. */
int summarizer_next(struct summarizer *summarizer, struct block **summary);
void summarizer_clear_at(struct summarizer *summarizer);
