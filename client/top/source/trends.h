/* SPDX-License-Identifier: MIT */
/*
 * The recent values of the rows on the screen. They come from the frames that were shown, and for a
 * row that was in none of those, from the history.
 */
#pragma once

#include "top/source/earlier.h"

#define TREND_MARKS 16
#define TRENDS_MAX 512 /* rows */

/* The ids of the rows that are no cgroups. */
enum {
	TREND_SYSTEM = -1,
	TREND_IDLE = -2,
	TREND_UNATTRIBUTED = -3,
};

struct trend {
	uint64_t id, used;
	int64_t marks[TREND_MARKS]; /* a ring: which mark each value is of, once it was asked for */
	double values[TREND_MARKS];
};

/* Start from zeros. */
struct trends {
	struct choices choices;
	uint64_t mark_ns;
	int64_t shown;

	struct trend rows[TRENDS_MAX];
	uint64_t uses;

	struct id_list visible;
	struct earlier earlier;
	uint64_t asked_ns, next_request_ns;
};

/* Notes the frame, of which the lines from `first` on and below `end` are on the screen. */
void trends_follow(struct trends *trends, const struct source *source, size_t first, size_t end);

/* Reads a little of what the last `count` marks lack. Returns whether any changed. */
bool trends_fill(struct trends *trends, const struct source *source, size_t count);

/*
 * A history would slow the answers to keys, so it is called off. What is lacking is asked for as
 * soon as the keys rest.
 */
void trends_note_key(struct trends *trends);

/* Oldest first, and NAN where it is not known. */
void trends_get(const struct trends *trends, uint64_t id, double *values, size_t count);
