/* SPDX-License-Identifier: MIT */
/*
 * The intervals that top can show, and the one that it shows. They are those of a daemon, of an
 * archive or of a recording. Only a few are in memory: the rest are fetched on demand.
 */
#pragma once

#include "options/options.h"
#include "top/frames.h"
#include "top/recording.h"

struct timeline {
	const struct options *options;
	struct cgperf_snapshot *frames[TIMELINE_FRAMES]; /* the first is always there */
	bool paused;					 /* an archive always is */

	/* A daemon has all of these, and an archive the first. */
	struct cgperf_client *client;
	struct cgperf_stream *stream;
	char *instance;
	uint64_t latest_seq;

	struct recording *recording;
	uint64_t line;		/* the one that is shown */
	uint64_t next_frame_ns; /* when it moves on */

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
/* Pauses at a time that the user typed, if there is one. */
void timeline_jump(struct timeline *timeline, const char *typed);
/* Goes on from the present, or for a recording from where it is. An archive goes to its end. */
void timeline_resume(struct timeline *timeline);

/* Whether it is of the run that the daemon is in now, whose sequence numbers can be asked for. */
static inline bool timeline_is_current(const struct timeline *timeline,
				       const struct cgperf_snapshot *snapshot)
{
	return timeline->instance && streq(timeline->instance, cgperf_snapshot_instance(snapshot));
}
