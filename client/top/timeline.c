/* SPDX-License-Identifier: MIT */
#include "top/timeline.h"

#include <inttypes.h>
#include <poll.h>

#include "top/replay.h"
#include "top/seek.h"
#include "util/span.h"
#include "util/terminal.h"

void timeline_close(struct timeline *timeline)
{
	frames_clear(timeline->frames);
	recording_free(TAKE(timeline->recording));
	cgperf_stream_free(TAKE(timeline->stream));
	cgperf_client_free(TAKE(timeline->client));
	free(TAKE(timeline->instance));
}

/* With no memory for the instance, the timeline goes by times. */
static void note_latest(struct timeline *timeline, const struct cgperf_snapshot *snapshot)
{
	free(timeline->instance);
	timeline->instance = strdup(cgperf_snapshot_instance(snapshot));
	timeline->latest_seq = cgperf_snapshot_seq(snapshot);
}

static int follow_daemon(struct timeline *timeline)
{
	auto_query_list struct query_list query = { 0 };

	note_latest(timeline, timeline->frames[0]);
	query_list_copy(&query, &timeline->options->query, "");
	query_list_add(&query, "since=%" PRIu64, timeline->latest_seq);
	if (query.out_of_memory || cgperf_open_stream(timeline->client, query_list_items(&query),
						      &timeline->stream, NULL) < 0)
		return complain_no_memory();
	return 0;
}

/* With --at, the filters may name what is gone by now. */
static int get_latest(struct timeline *timeline)
{
	static const char *const heading[] = { "depth=0", NULL };
	const struct options *options = timeline->options;
	struct error error;
	int r = cgperf_get_snapshot(timeline->client,
				    options->value[FLAG_AT] ? heading : options_query(options),
				    &timeline->frames[0], &error);

	return r < 0 ? complain_of_request(r, &error) : 0;
}

int timeline_open(struct timeline *timeline, const struct options *options)
{
	int r;

	*timeline = (struct timeline){ .options = options };
	if (options->value[FLAG_REPLAY])
		return replay_open(timeline, options->value[FLAG_REPLAY]);
	timeline->paused = options->value[FLAG_AT] || options->value[FLAG_ARCHIVE];
	r = options_client(options, &timeline->client) ?: get_latest(timeline);
	if (r == 0 && !options->value[FLAG_ARCHIVE])
		r = follow_daemon(timeline);
	if (r < 0)
		return r;
	if (!options->value[FLAG_AT]) {
		seek_fill(timeline);
		return 0;
	}
	frames_clear(timeline->frames);
	r = seek_time(timeline, &options->span.at);
	return r < 0 ? complain_of_request(r, &timeline->notice) : 0;
}

static void take_snapshot(struct timeline *timeline, struct cgperf_snapshot *snapshot)
{
	const struct cgperf_snapshot *shown = timeline->frames[0];

	if (!timeline_is_current(timeline, snapshot)) {
		timeline->paused = timeline->paused && seek_is_kept(timeline);
		error_format(&timeline->notice, "cgperfd or its totals began again");
	}
	timeline->trouble.text[0] = '\0';
	note_latest(timeline, snapshot);
	/* Steps forward can get ahead of the stream. */
	if (timeline->paused ||
	    (span_same_instance(shown, snapshot) && !span_precedes(shown, snapshot)))
		cgperf_snapshot_free(snapshot);
	else
		frames_push(timeline->frames, snapshot);
}

bool timeline_advance(struct timeline *timeline, int wait_ms)
{
	struct cgperf_snapshot *snapshot;
	struct error error;
	int r;

	if (timeline->recording)
		return replay_advance(timeline, wait_ms);
	if (!timeline->stream) {
		poll(NULL, 0, wait_ms);
		return false;
	}
	r = cgperf_stream_next(timeline->stream, wait_ms, &snapshot, &error);
	if (r > 0)
		take_snapshot(timeline, snapshot);
	else if (r != -EAGAIN)
		error_format(&timeline->trouble, "%s", error.text);
	return r != -EAGAIN;
}

void timeline_step(struct timeline *timeline, int64_t steps)
{
	timeline->paused = true;
	if (timeline->recording)
		replay_move(timeline, steps);
	else if (steps < 0)
		seek_back(timeline, (uint64_t)-steps);
	else
		seek_forward(timeline, (uint64_t)steps);
}

void timeline_jump(struct timeline *timeline, const char *typed)
{
	struct when when;

	if (options_parse_when(timeline->options, typed, NULL, &when, &timeline->notice) < 0)
		return;
	timeline->notice = when.remark;
	if (seek_time(timeline, &when) == 0)
		timeline->paused = true;
}

void timeline_resume(struct timeline *timeline)
{
	if (timeline->recording) {
		replay_resume(timeline);
	} else if (timeline->stream) {
		timeline->paused = false;
		seek_latest(timeline);
	} else if (seek_latest(timeline) == 0) {
		error_format(&timeline->notice, "this is the end of the archive");
	}
}
