/* SPDX-License-Identifier: MIT */
#include "top/source/earlier.h"

#include <math.h>

#include "common/duration.h"
#include "util/span.h"

/* With very many cgroups, a recording's marks fill as it plays, and keys stay prompt. */
#define LINE_BYTES_MAX ((size_t)2 << 20)
#define BYTES_MAX ((size_t)32 << 20)

/* A recording can claim any time. */
static int64_t to_mark(double time, uint64_t mark_ns, double (*rounding)(double))
{
	return (int64_t)rounding(fmin(fmax(time * NS_PER_S / (double)mark_ns, 0), 0x1p60));
}

int64_t mark_of(const struct cgperf_snapshot *snapshot, uint64_t mark_ns)
{
	return to_mark(span_middle(snapshot), mark_ns, floor);
}

struct marks marks_of(const struct cgperf_snapshot *snapshot, uint64_t mark_ns)
{
	int64_t middle = mark_of(snapshot, mark_ns);
	int64_t first = to_mark(span_start(snapshot), mark_ns, round);
	int64_t last = to_mark(cgperf_snapshot_time(snapshot), mark_ns, round) - 1;

	return (struct marks){ MIN(first, middle), MAX(last, middle) };
}

void earlier_close(struct earlier *earlier)
{
	cgperf_stream_free(earlier->history);
	*earlier = (struct earlier){ 0 };
}

void earlier_open(struct earlier *earlier, const struct source *source, struct query_list *query,
		  struct marks marks, uint64_t mark_ns)
{
	double length_s = (double)mark_ns / NS_PER_S;
	char step[DURATION_TEXT_SIZE];

	earlier_close(earlier);
	if (source->recording) {
		int64_t lines = mark_of(source->shown, mark_ns) - marks.first;

		*earlier = (struct earlier){ true,
					     NULL,
					     source->recording,
					     source->line,
					     MIN((size_t)MAX(lines, 0), source->line - 1),
					     BYTES_MAX };
		return;
	}
	query_list_add(query, "from=%.3f", (double)MAX(marks.first, 0) * length_s);
	query_list_add(query, "to=%.3f", (double)(marks.last + 1) * length_s);
	if (mark_ns > source->interval_ns)
		query_list_add(query, "step=%s", duration_format(mark_ns, step));
	earlier->reading = !query->out_of_memory &&
			   cgperf_open_history(source->client, query_list_items(query),
					       &earlier->history, NULL) == 0;
}

/* As cgperf_stream_next(). */
static int read_line(struct earlier *earlier, struct cgperf_snapshot **snapshot)
{
	size_t bytes;

	if (earlier->lines_left-- == 0)
		return 0;
	bytes = recording_line_bytes(earlier->recording, --earlier->line);
	if (bytes > MIN(LINE_BYTES_MAX, earlier->bytes_left))
		return 0;
	earlier->bytes_left -= bytes;
	return recording_read(earlier->recording, earlier->line, snapshot, NULL) < 0 ? -EAGAIN : 1;
}

struct cgperf_snapshot *earlier_next(struct earlier *earlier)
{
	struct cgperf_snapshot *snapshot = NULL;
	int r;

	if (!earlier->reading)
		return NULL;
	r = earlier->history ? cgperf_stream_next(earlier->history, 0, &snapshot, NULL)
			     : read_line(earlier, &snapshot);
	if (r <= 0 && r != -EAGAIN)
		earlier_close(earlier);
	return snapshot;
}
