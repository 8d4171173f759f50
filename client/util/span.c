/* SPDX-License-Identifier: MIT */
#include "util/span.h"

#include <inttypes.h>

#include "common/duration.h"

/* A snapshot's time is rounded down to a millisecond; this is safely inside the interval before. */
#define STEP_BACK_S 0.002
#define SEARCH_GROWTH 4
#define SEARCH_REACH_MAX_S (UINT64_C(1) << 32) /* back to 1970, for a clock that was not set */

double span_start(const struct cgperf_snapshot *span)
{
	double length_s = (double)cgperf_snapshot_interval_ns(span) / NS_PER_S;

	if (cgperf_snapshot_start_time(span) > 0)
		return cgperf_snapshot_start_time(span);
	return cgperf_snapshot_time(span) - length_s;
}

double span_middle(const struct cgperf_snapshot *span)
{
	return (span_start(span) + cgperf_snapshot_time(span)) / 2;
}

static bool is_unbroken(const struct cgperf_snapshot *span)
{
	return cgperf_snapshot_start_time(span) <= 0;
}

static uint64_t ns_between(double start, double end)
{
	double ns = (end - start) * NS_PER_S;

	return ns > 0 && ns < 0x1p63 ? (uint64_t)ns : 0;
}

uint64_t span_extent_ns(const struct cgperf_snapshot *span)
{
	uint64_t recorded_ns = cgperf_snapshot_interval_ns(span);

	if (is_unbroken(span))
		return recorded_ns;
	return MAX(ns_between(span_start(span), cgperf_snapshot_time(span)), recorded_ns);
}

bool span_was_set_back(const struct cgperf_snapshot *span)
{
	return (double)cgperf_snapshot_interval_ns(span) / NS_PER_S >
	       cgperf_snapshot_time(span) - span_start(span) + CLOCK_STEP_MIN_S;
}

bool span_same_instance(const struct cgperf_snapshot *a, const struct cgperf_snapshot *b)
{
	return streq(cgperf_snapshot_instance(a), cgperf_snapshot_instance(b));
}

bool span_precedes(const struct cgperf_snapshot *earlier, const struct cgperf_snapshot *later)
{
	if (span_same_instance(earlier, later) && is_unbroken(later))
		return cgperf_snapshot_seq(earlier) < cgperf_snapshot_first_seq(later);
	return cgperf_snapshot_time(earlier) < span_start(later) + STEP_BACK_S;
}

/* Whether `later` is the very next, in the same instance. */
static bool adjoins(const struct cgperf_snapshot *earlier, const struct cgperf_snapshot *later)
{
	return span_same_instance(earlier, later) &&
	       cgperf_snapshot_seq(earlier) + 1 == cgperf_snapshot_first_seq(later);
}

uint64_t span_gap_ns(const struct cgperf_snapshot *earlier, const struct cgperf_snapshot *later)
{
	double end = cgperf_snapshot_time(earlier);

	if (adjoins(earlier, later) || span_start(later) < end + STEP_BACK_S)
		return 0;
	return ns_between(end, span_start(later));
}

void span_choose_same(struct query_list *query, const struct cgperf_snapshot *span)
{
	if (is_unbroken(span)) {
		query_list_add(query, "since=%" PRIu64, cgperf_snapshot_first_seq(span) - 1);
		query_list_add(query, "at=%.3f", cgperf_snapshot_time(span));
	} else {
		query_list_add(query, "from=%.3f", span_start(span));
		query_list_add(query, "to=%.3f", cgperf_snapshot_time(span));
	}
}

/*
 * After the clock was set back, no two times enclose a span, and only the same question gives the
 * same answer. A window would move on meanwhile, so it is tied to its end.
 */
static void choose_again(struct query_list *again, const struct cgperf_snapshot *span,
			 const struct query_list *time)
{
	if (!span_was_set_back(span)) {
		span_choose_same(again, span);
		return;
	}
	query_list_copy(again, time, "");
	if (time->count == 1 && skip_prefix(time->items[0], "window="))
		query_list_add(again, "at=%.3f", cgperf_snapshot_time(span));
}

int span_get(struct cgperf_client *client, const struct query_list *time,
	     const struct query_list *filters, struct cgperf_snapshot **span,
	     struct query_list *again, struct error *error)
{
	auto_query_list struct query_list query = { 0 };
	int r;

	query_list_copy(&query, time, "");
	query_list_copy(&query, filters, "");
	r = query_list_get_snapshot(&query, client, span, error);
	if (r == 0)
		choose_again(again, *span, time);
	return r;
}

int span_check_start(const struct cgperf_snapshot *span, struct error *error)
{
	if (!span_was_set_back(span))
		return 0;
	return error_set(error, -ERANGE,
			 "the clock was set back in that span, so its start does not tell what "
			 "came before it");
}

void span_choose_end_before(struct query_list *query, const struct cgperf_snapshot *span)
{
	query_list_add(query, "at=%.3f", span_start(span) - STEP_BACK_S);
}

/* Where the last record within `reach_s` before `time` ends. */
static int find_last(struct cgperf_client *client, double time, uint64_t reach_s, double *end,
		     struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *heading = NULL;
	auto_query_list struct query_list query = { 0 };
	int r;

	if (reach_s)
		query_list_add(&query, "from=%.3f", MAX(time - (double)reach_s, 0));
	query_list_add(&query, "%s=%.3f", reach_s ? "to" : "at", time);
	query_list_add(&query, "depth=0");
	r = query_list_get_snapshot(&query, client, &heading, error);
	if (r == 0)
		*end = cgperf_snapshot_time(heading);
	return r == -EINVAL ? -ENOENT : r; /* from a daemon that is too old to have an archive */
}

/* The reach grows by steps, since the daemon merges all that it finds within it. */
int span_find_end_before(struct query_list *query, struct cgperf_client *client,
			 const struct cgperf_snapshot *span, struct error *error)
{
	double time = span_start(span) - STEP_BACK_S, end = time;
	int r = find_last(client, time, 0, &end, error);

	for (uint64_t reach_s = 1; r == -ENOENT && reach_s <= SEARCH_REACH_MAX_S;
	     reach_s *= SEARCH_GROWTH)
		r = find_last(client, time, reach_s, &end, error);
	if (r == 0)
		query_list_add(query, "at=%.3f", MIN(end, time));
	return r;
}

void span_choose_length(struct query_list *query, uint64_t length_ns)
{
	char window[DURATION_TEXT_SIZE];

	query_list_add(query, "window=%s", duration_format(length_ns, window));
}

int span_check_same(const struct cgperf_snapshot *span, const struct cgperf_snapshot *reply,
		    struct error *error)
{
	if (cgperf_snapshot_seq(reply) == cgperf_snapshot_seq(span) &&
	    span_same_instance(reply, span))
		return 0;
	if (span_was_set_back(span))
		return error_set(error, -ESTALE,
				 "the clock was set back in that span; give it an end that does "
				 "not move, such as --to 03:10");
	return error_set(error, -ESTALE,
			 "the daemon restarted, or its clock was set back, meanwhile: try again");
}
