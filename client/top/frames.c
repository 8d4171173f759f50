/* SPDX-License-Identifier: MIT */
#include "top/frames.h"

#include <inttypes.h>

/* On a host with very many cgroups, sparklines get shorter and top does not get larger. */
#define FRAMES_JSON_BYTES_MAX ((size_t)32 << 20)

/* Frames on their way in: frames[i] is at `position - i`. */
struct window {
	uint64_t position;
	struct cgperf_snapshot *frames[TIMELINE_FRAMES];
};

static size_t frames_to_keep(const struct cgperf_snapshot *sample)
{
	size_t fitting = sample ? FRAMES_JSON_BYTES_MAX / strlen(cgperf_snapshot_json(sample)) : 1;

	return MAX(MIN(fitting, TIMELINE_FRAMES), 1);
}

static void free_frames(struct cgperf_snapshot **frames)
{
	for (size_t i = 0; i < TIMELINE_FRAMES; i++)
		cgperf_snapshot_free(TAKE(frames[i]));
}

void frames_clear(struct timeline *timeline)
{
	free_frames(timeline->frames);
}

static bool is_held(const struct timeline *timeline, uint64_t position)
{
	uint64_t age = timeline->position - position;

	return age < TIMELINE_FRAMES && timeline->frames[age];
}

static void adopt(struct timeline *timeline, struct window *window)
{
	size_t keep = TIMELINE_FRAMES;

	for (size_t i = 0; i < keep; i++) {
		uint64_t position = window->position - i;

		if (!window->frames[i] && is_held(timeline, position))
			window->frames[i] = TAKE(timeline->frames[timeline->position - position]);
		if (i == 0)
			keep = frames_to_keep(window->frames[0]);
	}
	frames_clear(timeline);
	memcpy(timeline->frames, window->frames, sizeof(timeline->frames));
	timeline->position = window->position;
}

void frames_push(struct timeline *timeline, uint64_t position, struct cgperf_snapshot *snapshot)
{
	adopt(timeline, &(struct window){ position, { snapshot } });
}

void query_since(struct query_list *query, const struct options *options, uint64_t seq)
{
	query_list_copy(query, &options->query, "");
	query_list_add(query, "since=%" PRIu64, seq);
}

static void fetch_history(struct timeline *timeline, struct window *window, uint64_t from,
			  uint64_t to, struct error *error)
{
	const char *instance = cgperf_snapshot_instance(timeline->frames[0]);
	CLEANUP(cgperf_stream_free) struct cgperf_stream *history = NULL;
	auto_query_list struct query_list query = { 0 };

	query_since(&query, timeline->options, from - 1);
	if (query.out_of_memory ||
	    cgperf_open_history(timeline->client, query_list_items(&query), &history, error) < 0)
		return;
	for (uint64_t seq = 0; seq < to;) {
		CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;

		if (cgperf_stream_next(history, -1, &snapshot, error) <= 0 ||
		    !streq(cgperf_snapshot_instance(snapshot), instance) ||
		    cgperf_snapshot_seq(snapshot) <= seq)
			return;
		seq = cgperf_snapshot_seq(snapshot);
		if (cgperf_snapshot_missed(snapshot))
			timeline->first = seq;
		if (seq >= from && seq <= to)
			window->frames[window->position - seq] = TAKE(snapshot);
	}
}

/* The line to show comes first: if it is damaged, the others are not needed. */
static void read_lines(struct timeline *timeline, struct window *window, uint64_t from, uint64_t to,
		       struct error *error)
{
	for (uint64_t line = to; line >= from; line--)
		if (recording_read(timeline->recording, line,
				   &window->frames[window->position - line], error) < 0 &&
		    line == window->position)
			return;
}

int frames_move(struct timeline *timeline, uint64_t position)
{
	uint64_t wanted = MIN(frames_to_keep(timeline->frames[0]), position);
	uint64_t from = MAX(position - wanted + 1, MIN(timeline->first, position)), to = position;
	struct error error = { "it is no longer kept" };
	struct window window = { .position = position };

	while (from <= to && is_held(timeline, from))
		from++;
	while (from <= to && is_held(timeline, to))
		to--;
	if (from <= to && timeline->recording)
		read_lines(timeline, &window, from, to, &error);
	else if (from <= to && !*timeline->trouble.text)
		fetch_history(timeline, &window, from, to, &error);

	if (!window.frames[0] && !is_held(timeline, position)) {
		free_frames(window.frames);
		return error_set(&timeline->notice, -ENOENT, "cannot show %s %" PRIu64 ": %s",
				 timeline->recording ? "line" : "interval", position,
				 *timeline->trouble.text ? "cgperfd is out of reach" : error.text);
	}
	adopt(timeline, &window);
	return 0;
}
