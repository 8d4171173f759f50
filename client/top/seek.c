/* SPDX-License-Identifier: MIT */
/* Within the daemon's present run it goes by sequence numbers, which no step of the clock upsets.
 */
#include "top/seek.h"

#include <inttypes.h>

#include "output/format.h"
#include "util/span.h"

/* Both add the user's filters to `query`. */
static int get_snapshot(const struct timeline *timeline, struct query_list *query,
			struct cgperf_snapshot **snapshot, struct error *error)
{
	query_list_copy(query, &timeline->options->query, "");
	return query_list_get_snapshot(query, timeline->client, snapshot, error);
}

static int open_history(const struct timeline *timeline, struct query_list *query,
			struct cgperf_stream **history, struct error *error)
{
	query_list_copy(query, &timeline->options->query, "");
	if (query->out_of_memory)
		return error_no_memory(error);
	return cgperf_open_history(timeline->client, query_list_items(query), history, error);
}

/* A request would hold up the screen for the whole timeout. */
static int check_reach(const struct timeline *timeline, struct error *error)
{
	return *timeline->trouble.text ? error_set(error, -ENOTCONN, "cgperfd is out of reach") : 0;
}

/* Chooses about `count` records of the length of `later`, which end where it starts. */
static void choose_earlier(struct query_list *query, const struct timeline *timeline,
			   const struct cgperf_snapshot *later, size_t count)
{
	uint64_t before = cgperf_snapshot_first_seq(later) - 1;
	double start = span_start(later), length_s = cgperf_snapshot_time(later) - start;

	if (timeline_is_current(timeline, later)) {
		query_list_add(query, "since=%" PRIu64,
			       before - MIN(before, count * (cgperf_snapshot_seq(later) - before)));
	} else {
		query_list_add(query, "from=%.3f", MAX(start - (double)count * length_s, 0));
		query_list_add(query, "to=%.3f", start);
	}
}

/* Returns whether `earlier` now has the records that lead up to `later`. */
static bool fetch_earlier(const struct timeline *timeline, const struct cgperf_snapshot *later,
			  size_t count, struct cgperf_snapshot **earlier)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *history = NULL;
	auto_query_list struct query_list query = { 0 };
	struct cgperf_snapshot *snapshot;

	choose_earlier(&query, timeline, later, count);
	if (check_reach(timeline, NULL) < 0 || open_history(timeline, &query, &history, NULL) < 0)
		return false;
	while (cgperf_stream_next(history, -1, &snapshot, NULL) > 0) {
		frames_push(earlier, snapshot);
		if (span_adjoins(snapshot, later) || !span_precedes(snapshot, later))
			return span_adjoins(snapshot, later);
	}
	return false;
}

void seek_fill(struct timeline *timeline)
{
	struct cgperf_snapshot **frames = timeline->frames, *earlier[TIMELINE_FRAMES] = { 0 };
	size_t held = 1, wanted = frames_wanted(frames);

	while (held < wanted && frames[held])
		held++;
	if (held < wanted && cgperf_snapshot_first_seq(frames[held - 1]) > 1 &&
	    fetch_earlier(timeline, frames[held - 1], wanted - held, earlier))
		for (size_t age = held; age < wanted; age++)
			SWAP(frames[age], earlier[age - held]);
	frames_clear(earlier);
}

static void tell_of_gap(struct timeline *timeline, const struct cgperf_snapshot *earlier,
			const struct cgperf_snapshot *later)
{
	uint64_t gap_ns = span_gap_ns(earlier, later);
	char length[NUMBER_SIZE];

	if (gap_ns)
		error_format(&timeline->notice, "skipped %s that has no record",
			     format_length(gap_ns, length));
}

/* Over a restart or a gap. Returns 1, or 0 if there is nothing before. */
static int cross_back(struct timeline *timeline, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *found = NULL;
	const struct cgperf_snapshot *shown = timeline->frames[0];
	auto_query_list struct query_list query = { 0 };
	int r = check_reach(timeline, error)
			?: span_find_end_before(&query, timeline->client, shown, error);

	if (r < 0)
		return r == -ENOENT ? 0 : r;
	r = get_snapshot(timeline, &query, &found, error);
	if (r < 0 || span_start(found) >= span_start(shown))
		return r;
	tell_of_gap(timeline, found, shown);
	frames_push(timeline->frames, TAKE(found));
	return 1;
}

/* `r` is 0 if the records ended first. */
static void finish_steps(struct timeline *timeline, int r, const char *end,
			 const struct error *error)
{
	if (r == 0)
		error_format(&timeline->notice, "this is the %s interval", end);
	if (r < 0)
		error_format(&timeline->notice, "cannot go further: %s", error->text);
	else
		seek_fill(timeline);
}

void seek_back(struct timeline *timeline, uint64_t steps)
{
	struct cgperf_snapshot **frames = timeline->frames;
	struct error error;
	int r = 1;

	for (; r > 0 && steps > 0; steps--) {
		if (!frames[1])
			seek_fill(timeline);
		if (frames[1])
			frames_move(frames, -1, TAKE(frames[1]));
		else
			r = cross_back(timeline, &error);
	}
	finish_steps(timeline, r, "oldest", &error);
}

/* Shows the first `count` lines of a history in turn. Returns 1, or 0 if it has fewer. */
static int play(struct timeline *timeline, struct query_list *query, uint64_t count, bool tell,
		struct error *error)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *history = NULL;
	struct cgperf_snapshot *snapshot;
	int r = check_reach(timeline, error) ?: open_history(timeline, query, &history, error);

	if (r < 0)
		return r;
	for (; count > 0 && (r = cgperf_stream_next(history, -1, &snapshot, error)) > 0; count--) {
		if (tell)
			tell_of_gap(timeline, timeline->frames[0], snapshot);
		frames_push(timeline->frames, snapshot);
	}
	return r == -ENOENT ? 0 : r;
}

void seek_forward(struct timeline *timeline, uint64_t steps)
{
	const struct cgperf_snapshot *shown = timeline->frames[0];
	auto_query_list struct query_list query = { 0 };
	struct error error;

	if (timeline_is_current(timeline, shown))
		query_list_add(&query, "since=%" PRIu64, cgperf_snapshot_seq(shown));
	else
		query_list_add(&query, "from=%.3f", cgperf_snapshot_time(shown));
	finish_steps(timeline, play(timeline, &query, steps, true, &error), "latest", &error);
}

static int show_chosen(struct timeline *timeline, struct query_list *query, struct error *error)
{
	struct cgperf_snapshot *snapshot;
	int r = check_reach(timeline, error) ?: get_snapshot(timeline, query, &snapshot, error);

	if (r == 0)
		frames_push(timeline->frames, snapshot);
	return r;
}

static int finish_jump(struct timeline *timeline, int r, const struct error *error)
{
	if (r < 0)
		return error_set(&timeline->notice, r, "%s", error->text);
	seek_fill(timeline);
	return 0;
}

int seek_time(struct timeline *timeline, const struct when *when)
{
	auto_query_list struct query_list at = { 0 }, from = { 0 };
	struct error error;
	int r;

	query_list_add(&at, "at=%s", when->text);
	query_list_add(&from, "from=%s", when->text);
	r = show_chosen(timeline, &at, &error);
	if (r == -ENOENT && play(timeline, &from, 1, false, NULL) > 0)
		r = error_set(&timeline->notice, 0,
			      "there is no record of that time; this is the next one");
	return finish_jump(timeline, r, &error);
}

int seek_latest(struct timeline *timeline)
{
	auto_query_list struct query_list query = { 0 };
	struct error error;

	if (!timeline->stream)
		return finish_jump(timeline, show_chosen(timeline, &query, &error), &error);
	query_list_add(&query, "since=%" PRIu64, timeline->latest_seq - 1);
	return finish_jump(timeline, play(timeline, &query, 1, false, &error), &error);
}

bool seek_is_kept(const struct timeline *timeline)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *again = NULL;
	auto_query_list struct query_list query = { 0 };

	span_choose_same(&query, timeline->frames[0]);
	query_list_add(&query, "depth=0");
	return query_list_get_snapshot(&query, timeline->client, &again, NULL) == 0 &&
	       span_same_instance(again, timeline->frames[0]);
}
