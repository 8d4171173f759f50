/* SPDX-License-Identifier: MIT */
/*
 * The intervals that top can show, and the one that it shows. A position is a sequence number of
 * the daemon, or a line of a recording. Only a few are in memory: the rest are fetched on demand.
 */
#pragma once

#include "common/error.h"
#include "options/options.h"
#include "top/recording.h"

#define TIMELINE_FRAMES 16

struct timeline {
	/* Either the first three, or the recording. */
	struct cgperf_client *client;
	const struct options *options;
	struct cgperf_stream *stream;
	struct recording *recording;

	uint64_t position, first, latest;
	/* frames[i] is at `position - i`. The first is always there; the others may be NULL. */
	struct cgperf_snapshot *frames[TIMELINE_FRAMES];
	bool paused;
	uint64_t next_frame_ns; /* when a recording moves on */

	struct error notice;  /* what the user should hear of; the reader clears it */
	struct error trouble; /* why the daemon is out of reach, while it is */
};

/* Complains if it fails. */
int timeline_open(struct timeline *timeline, const struct options *options);
void timeline_close(struct timeline *timeline);

/* Takes up to `wait_ms`. Returns whether anything changed; if so, old frames may be gone. */
bool timeline_advance(struct timeline *timeline, int wait_ms);

/* Pauses, and goes as far that way as there are intervals. */
void timeline_step(struct timeline *timeline, int64_t steps);
/* Goes on from the present, or for a recording from where it is. */
void timeline_resume(struct timeline *timeline);
