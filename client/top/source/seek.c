/* SPDX-License-Identifier: MIT */
/* In the daemon's present run it goes by sequence numbers, which no step of the clock upsets. */
#include "top/source/seek.h"

#include <inttypes.h>
#include <math.h>

#include "output/format.h"
#include "util/span.h"

/* One update. `found` is the furthest that it has got. */
struct seeker {
	struct source *source;
	struct choices choices;
	struct cgperf_snapshot *found;
	struct error error;
};

static const struct cgperf_snapshot *position(const struct seeker *seeker)
{
	return seeker->found ?: seeker->source->shown;
}

static void advance(struct seeker *seeker, struct cgperf_snapshot *snapshot)
{
	cgperf_snapshot_free(seeker->found);
	seeker->found = snapshot;
}

/* Takes the first `lines` of a history, and gives the last of those. -ENOENT if it has none. */
static int get_line(struct cgperf_client *client, const struct query_list *query, uint64_t *lines,
		    struct cgperf_snapshot **last, struct error *error)
{
	CLEANUP(cgperf_stream_free) struct cgperf_stream *history = NULL;
	struct cgperf_snapshot *line;
	int r = query->out_of_memory
			? error_no_memory(error)
			: cgperf_open_history(client, query_list_items(query), &history, error);

	for (; r >= 0 && *lines > 0 && (r = cgperf_stream_next(history, -1, &line, error)) > 0;
	     --*lines) {
		cgperf_snapshot_free(*last);
		*last = line;
	}
	return *last ? 0 : r ?: error_set(error, -ENOENT, "nothing is kept of that time");
}

static int ask_once(struct seeker *seeker, const struct query_list *time, uint64_t *lines,
		    struct cgperf_snapshot **snapshot)
{
	const struct source *source = seeker->source;
	auto_query_list struct query_list query = { 0 };

	/* A request would take the whole timeout. */
	if (*source->trouble.text)
		return error_set(&seeker->error, -ENOTCONN, "cgperfd is out of reach");
	query_list_copy(&query, time, "");
	choices_add_filters(&seeker->choices, source->options, &query);
	if (!source->whole)
		choices_add_layout(&seeker->choices, &query);
	return lines ? get_line(source->client, &query, lines, snapshot, &seeker->error)
		     : query_list_get_snapshot(&query, source->client, snapshot, &seeker->error);
}

/*
 * Asks for a snapshot or, with `lines`, a history. Another time may lack the event that rows are
 * sorted by, so what is refused is asked for again in no order.
 */
static int ask(struct seeker *seeker, const struct query_list *time, uint64_t *lines,
	       struct cgperf_snapshot **snapshot)
{
	int r = ask_once(seeker, time, lines, snapshot);
	struct choices sorted = seeker->choices;

	if (r != -EINVAL || seeker->source->whole || sorted.sort.count == 0)
		return r;
	seeker->choices.sort = seeker->choices.also = (struct sort_terms){ 0 };
	r = ask_once(seeker, time, lines, snapshot);
	if (r < 0)
		seeker->choices = sorted;
	return r;
}

static int go(struct seeker *seeker, const struct query_list *time, uint64_t *lines)
{
	struct cgperf_snapshot *snapshot = NULL;
	int r = ask(seeker, time, lines, &snapshot);

	if (r == 0)
		advance(seeker, snapshot);
	return r;
}

static int finish(struct seeker *seeker, int r, uint64_t merged_ns)
{
	struct source *source = seeker->source;

	if (seeker->found) {
		int shown =
			source_show(source, TAKE(seeker->found), &seeker->choices, &seeker->error);

		source->merged_ns = shown == 0 ? merged_ns : source->merged_ns;
		r = shown ?: r;
	}
	if (r < 0)
		source->notice = seeker->error;
	return r;
}

int seek_latest(struct source *source, const struct choices *choices)
{
	struct seeker seeker = { .source = source, .choices = *choices };

	return finish(&seeker, go(&seeker, &(struct query_list){ 0 }, NULL), 0);
}

int seek_again(struct source *source, const struct choices *choices)
{
	struct seeker seeker = { .source = source, .choices = *choices };
	auto_query_list struct query_list time = { 0 };
	int r;

	span_choose_same(&time, source->shown);
	r = go(&seeker, &time, NULL) ?: span_check_same(source->shown, seeker.found, &seeker.error);
	if (r < 0)
		advance(&seeker, NULL);
	if (r == -ENOENT)
		error_format(&seeker.error,
			     "this interval is no longer kept; Space goes to the latest");
	return finish(&seeker, r, source->merged_ns);
}

static void tell_of_gap(struct source *source, uint64_t gap_ns)
{
	char length[NUMBER_SIZE];

	if (gap_ns)
		error_format(&source->notice, "skipped %s that has no record",
			     format_length(gap_ns, length));
}

/* Takes up to `steps` at once, as far as no break is in the way. Returns how many it took. */
static uint64_t leap_back(struct seeker *seeker, uint64_t steps)
{
	const struct cgperf_snapshot *from = position(seeker);
	uint64_t first = cgperf_snapshot_first_seq(from), taken;
	uint64_t each = cgperf_snapshot_seq(from) - first + 1;
	double length_s = cgperf_snapshot_time(from) - span_start(from);
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *found = NULL;
	auto_query_list struct query_list time = { 0 };
	bool by_seq = source_is_current(seeker->source, from);

	steps = MIN(steps, howmany(first - 1, each));
	if (steps == 0)
		return 0;
	if (by_seq)
		query_list_add(&time, "since=%" PRIu64, first - 1 - MIN(steps * each, first - 1));
	else
		query_list_add(&time, "at=%.3f", span_middle(from) - (double)steps * length_s);
	if (ask(seeker, &time, by_seq ? &(uint64_t){ 1 } : NULL, &found) < 0 ||
	    !span_same_instance(found, from) || !span_precedes(found, from))
		return 0;
	taken = howmany(first - cgperf_snapshot_seq(found), each);
	if (taken > steps)
		return 0;
	advance(seeker, TAKE(found));
	return taken;
}

/* One step, also over a restart or a gap. -ENOENT if there is nothing before. */
static int cross_back(struct seeker *seeker)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *found = NULL;
	const struct cgperf_snapshot *from = position(seeker);
	auto_query_list struct query_list time = { 0 };
	int r = *seeker->source->trouble.text
			? 0
			: span_find_end_before(&time, seeker->source->client, from, &seeker->error);

	r = r ?: ask(seeker, &time, NULL, &found);
	if (r < 0 || span_start(found) >= span_start(from))
		return r ?: -ENOENT;
	tell_of_gap(seeker->source, span_gap_ns(found, from));
	advance(seeker, TAKE(found));
	return 0;
}

static int step_back(struct seeker *seeker, uint64_t steps)
{
	int r = 0;

	while (r == 0 && steps > 0) {
		uint64_t taken = leap_back(seeker, steps);

		r = taken ? 0 : cross_back(seeker);
		steps -= taken ?: 1;
	}
	return r;
}

static int step_forward(struct seeker *seeker, uint64_t steps)
{
	struct source *source = seeker->source;
	auto_query_list struct query_list time = { 0 };
	bool is_one = steps == 1;
	int r;

	if (source_is_current(source, source->shown))
		query_list_add(&time, "since=%" PRIu64, cgperf_snapshot_seq(source->shown));
	else
		query_list_add(&time, "from=%.3f", cgperf_snapshot_time(source->shown));
	r = go(seeker, &time, &steps);
	if (r == 0 && is_one)
		tell_of_gap(source, span_gap_ns(source->shown, seeker->found));
	else if (r == 0 && !span_same_instance(source->shown, seeker->found))
		error_format(&source->notice, "this is after a restart");
	return r ?: steps ? -ENOENT : 0;
}

/* To the sum of the mark of the timeline that has that time, or to one record of it. */
static int go_to_mark(struct seeker *seeker, double time)
{
	double length_s = (double)seeker->source->zoom_ns / NS_PER_S;
	auto_query_list struct query_list query = { 0 };
	double start = length_s > 0 ? floor(time / length_s) * length_s : time;

	query_list_add(&query, "%s=%.3f", length_s > 0 ? "from" : "at", MAX(start, 0));
	if (length_s > 0)
		query_list_add(&query, "to=%.3f", MAX(start, 0) + length_s);
	return go(seeker, &query, NULL);
}

/* -ENOENT if nothing was recorded before where it has got. */
static int look_back(struct seeker *seeker)
{
	auto_query_list struct query_list time = { 0 };

	return span_find_end_before(&time, seeker->source->client, position(seeker),
				    &seeker->error);
}

/* Where that mark is empty, it goes on to the next record that way, or back to the last. */
static int step_marks(struct seeker *seeker, int64_t steps)
{
	const struct source *source = seeker->source;
	double length_s = (double)source->zoom_ns / NS_PER_S, from = span_middle(source->shown);
	double time = from + (double)steps * length_s, end = span_middle(source->latest);
	int r = go_to_mark(seeker, source->stream ? MIN(time, end) : time);

	if (r != -ENOENT)
		return r
			       ?: steps > 0 && floor(time / length_s) > floor(end / length_s)
				  ? -ENOENT
				  : 0;
	if (steps > 1)
		return step_marks(seeker, steps / 2);
	if (steps < -1)
		return step_marks(seeker, steps / 2) ?: look_back(seeker);
	r = steps < 0 ? cross_back(seeker) : step_forward(seeker, 1);
	return r ?: go_to_mark(seeker, span_middle(seeker->found));
}

int seek_steps(struct source *source, int64_t steps, const struct choices *choices)
{
	struct seeker seeker = { .source = source, .choices = *choices };
	int r;

	if (steps == 0 || source->zoom_ns)
		r = step_marks(&seeker, steps);
	else if (steps < 0)
		r = step_back(&seeker, (uint64_t)-steps);
	else
		r = step_forward(&seeker, (uint64_t)steps);
	if (r == -ENOENT)
		r = error_set(&source->notice, 0, "this is the %s interval",
			      steps < 0 ? "oldest" : "latest");
	else if (r < 0)
		error_prepend(&seeker.error, "cannot go further: ");
	return finish(&seeker, r, source->zoom_ns);
}

int seek_time(struct source *source, const struct when *when, const struct choices *choices)
{
	struct seeker seeker = { .source = source, .choices = *choices };
	auto_query_list struct query_list at = { 0 }, from = { 0 };
	struct error refusal;
	int r;

	query_list_add(&at, "at=%s", when->text);
	query_list_add(&from, "from=%s", when->text);
	r = go(&seeker, &at, NULL);
	refusal = seeker.error;
	if (r == -ENOENT && go(&seeker, &from, &(uint64_t){ 1 }) == 0)
		r = error_set(&source->notice, 0,
			      "there is no record of that time; this is the next one");
	seeker.error = refusal;
	if (r == 0 && source->zoom_ns)
		r = go_to_mark(&seeker, span_middle(seeker.found));
	return finish(&seeker, r, source->zoom_ns);
}
