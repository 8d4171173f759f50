/* SPDX-License-Identifier: MIT */
/*
 * The intervals that top can show, and the one that it shows. They are those of a daemon, of an
 * archive or of a recording. Only the lines around the screen are in memory.
 */
#pragma once

#include "top/source/frame.h"
#include "top/source/recording.h"

/* A change of the time that is shown. */
struct move {
	enum {
		MOVE_NONE,
		MOVE_STEPS,  /* as far that way as there are intervals; 0 fits it to the zoom */
		MOVE_TO,     /* to that time or, if nothing was recorded then, to the next record */
		MOVE_ON,     /* to what is due while it is not paused */
		MOVE_RESUME, /* to the present or an archive's end; a recording just plays on */
	} kind;
	int64_t steps;
	struct when when;
};

struct source {
	const struct options *options;
	struct cgperf_snapshot *shown;
	struct frame frame; /* of that */
	bool paused;	    /* an archive always is */
	uint64_t interval_ns;
	uint64_t zoom_ns;   /* the length of a step, or 0 for one interval */
	uint64_t merged_ns; /* the zoom at which `shown` was merged, or 0 */

	/* A daemon has all of these, and an archive the first two. */
	struct cgperf_client *client;	/* borrowed */
	struct cgperf_snapshot *latest; /* with only the root's row */
	struct cgperf_stream *stream;	/* of such snapshots */
	bool whole;			/* it cannot lay rows out, so top gets them all */
	bool has_news, restarted;	/* since the last update */
	uint64_t heard_ns, fetched_ns;	/* when `latest` came, and its lines; see boot_ns() */

	struct recording *recording;
	uint64_t line;	 /* the one that is shown */
	uint64_t due_ns; /* when it moves on */

	struct error notice;  /* what the user should hear of; the reader clears it */
	struct error trouble; /* why the daemon is out of reach, while it is */
};

/* Complains if it fails. Until the first update, `shown` tells only which columns there are. */
int source_open(struct source *source, const struct options *options, struct cgperf_client *client);
void source_close(struct source *source);

/* Does not wait. Returns 1 if `latest` is new, -1 if `trouble` is, and otherwise 0. */
int source_listen(struct source *source);

/* Whether it is time for MOVE_ON. */
bool source_is_due(const struct source *source);

/* For how long a live screen has lacked an interval that should have ended; 0 if it is current. */
uint64_t source_lag_ns(const struct source *source);

/*
 * Moves, and gets the lines that `choices` ask for. It may wait for as long as --timeout. If it
 * fails it says why in `notice`, and stays at the last frame that it could get.
 */
int source_update(struct source *source, const struct move *move, const struct choices *choices);

/* This clock goes on while the machine is suspended. */
static inline uint64_t boot_ns(void)
{
	return now_ns(CLOCK_BOOTTIME);
}

/* Whether it is of the run that the daemon is in now, whose sequence numbers can be asked for. */
static inline bool source_is_current(const struct source *source,
				     const struct cgperf_snapshot *snapshot)
{
	return source->stream &&
	       streq(cgperf_snapshot_instance(source->latest), cgperf_snapshot_instance(snapshot));
}

/* The length of the records at the time that is shown. */
static inline uint64_t source_record_ns(const struct source *source)
{
	return MAX(source->interval_ns, cgperf_snapshot_resolution_ns(source->shown));
}

/* Takes the snapshot, and shows it if it can be laid out. */
static inline int source_show(struct source *source, struct cgperf_snapshot *snapshot,
			      const struct choices *choices, struct error *error)
{
	int r = frame_make(&source->frame, snapshot, !source->whole, choices, error);

	if (r == 0)
		SWAP(source->shown, snapshot);
	cgperf_snapshot_free(snapshot);
	return r;
}
