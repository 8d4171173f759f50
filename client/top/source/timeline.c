/* SPDX-License-Identifier: MIT */
#include "top/source/timeline.h"

#include <math.h>

#include "util/span.h"

#define SLOT(timeline, number) \
	(&(timeline)->marks[(uint64_t)(number) % ARRAY_SIZE((timeline)->marks)])
#define ROUNDING_S 0.002 /* of a snapshot's times */

/* The right edge is the present for as long as that leaves the shown time in view. */
void timeline_place(struct timeline *timeline, const struct source *source, size_t width)
{
	uint64_t mark_ns = MAX(source->zoom_ns, source_record_ns(source));
	int64_t shown = mark_of(source->shown, mark_ns), last = timeline->visible.last;
	int64_t count = (int64_t)MIN(width, TIMELINE_WIDTH_MAX);

	if (mark_ns != timeline->mark_ns) {
		earlier_close(&timeline->earlier);
		*timeline = (struct timeline){ .mark_ns = mark_ns };
	}
	if (source->latest)
		timeline->newest = mark_of(source->latest, mark_ns);
	timeline->newest = MAX(timeline->newest, shown);
	if (timeline->newest - shown < count)
		last = timeline->newest;
	else if (shown > last || shown <= last - count)
		last = shown + count / 2;
	timeline->visible = (struct marks){ last - count + 1, last };
	if (source->recording)
		timeline_add(timeline, source->shown);
}

static double seconds_of(const struct cgperf_row *row, const char *key)
{
	uint64_t ns;

	return row && cgperf_row_count(row, CGPERF_DELTA, key, &ns) == 0 ? (double)ns / NS_PER_S
									 : NAN;
}

static struct host_mark measure(const struct cgperf_snapshot *snapshot)
{
	const struct cgperf_row *system = cgperf_snapshot_system(snapshot);
	double capacity = seconds_of(system, "cpu_clock");
	double busy = capacity - seconds_of(cgperf_snapshot_idle(snapshot), "cpu_clock");

	return (struct host_mark){
		.end = cgperf_snapshot_time(snapshot),
		.recorded = (double)cgperf_snapshot_interval_ns(snapshot) / NS_PER_S,
		.capacity = capacity,
		.busy = busy,
		.delayed = seconds_of(system, "cpu_wait") +
			   fmax(seconds_of(system, "cpu_throttled"), 0) +
			   fmax(seconds_of(system, "io_wait"), 0),
	};
}

/* The same time can come twice: once as it ends, and once in a history. */
static void add_to_mark(struct host_mark *mark, const struct host_mark *more, double start)
{
	if (mark->number == more->number && mark->recorded > 0 && start > mark->end - ROUNDING_S) {
		mark->end = more->end;
		mark->recorded += more->recorded;
		mark->capacity += more->capacity;
		mark->busy += more->busy;
		mark->delayed += more->delayed;
	} else if (mark->number != more->number || more->recorded > mark->recorded) {
		*mark = *more;
	}
}

/* Then the mark stays unknown, so that the history is asked for all of it. */
static bool lacks_start(const struct timeline *timeline, const struct host_mark *more, double start)
{
	return SLOT(timeline, more->number)->number != more->number &&
	       start - (double)more->number * (double)timeline->mark_ns / NS_PER_S > more->recorded;
}

void timeline_add(struct timeline *timeline, const struct cgperf_snapshot *snapshot)
{
	struct marks marks = marks_of(snapshot, timeline->mark_ns ?: NS_PER_S);
	int64_t last = MIN(marks.last, timeline->visible.last + TIMELINE_WIDTH_MAX);
	struct host_mark more = measure(snapshot);

	for (more.number = MAX(marks.first, timeline->visible.first); more.number <= last;
	     more.number++)
		if (!lacks_start(timeline, &more, span_start(snapshot)))
			add_to_mark(SLOT(timeline, more.number), &more, span_start(snapshot));
}

/* They count as empty from now on, so each is asked for once. */
static struct marks claim_unknown(struct timeline *timeline)
{
	struct marks unknown = { INT64_MAX, INT64_MIN };

	for (int64_t number = timeline->visible.first; number <= timeline->visible.last; number++) {
		if (SLOT(timeline, number)->number == number)
			continue;
		*SLOT(timeline, number) = (struct host_mark){ .number = number };
		unknown = (struct marks){ MIN(unknown.first, number), number };
	}
	return unknown;
}

bool timeline_fill(struct timeline *timeline, const struct source *source)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	auto_query_list struct query_list query = { 0 };

	if (!timeline->earlier.reading && !*source->trouble.text) {
		struct marks unknown = claim_unknown(timeline);

		if (unknown.first > unknown.last)
			return false;
		query_list_add(&query, "depth=0");
		earlier_open(&timeline->earlier, source, &query, unknown, timeline->mark_ns);
	}
	snapshot = earlier_next(&timeline->earlier);
	if (snapshot)
		timeline_add(timeline, snapshot);
	return snapshot;
}

double timeline_busy(const struct timeline *timeline, int64_t mark)
{
	const struct host_mark *found = SLOT(timeline, mark);

	return found->number == mark && found->capacity > 0 ? found->busy / found->capacity : NAN;
}

double timeline_delayed(const struct timeline *timeline, int64_t mark)
{
	const struct host_mark *found = SLOT(timeline, mark);

	return found->number == mark && found->recorded > 0 ? found->delayed / found->recorded
							    : NAN;
}
