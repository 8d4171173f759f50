/* SPDX-License-Identifier: MIT */
#include "util/span.h"

#include <inttypes.h>

#include "common/duration.h"

/* A snapshot's time is rounded down to a millisecond; this is safely inside the interval before. */
#define STEP_BACK_S 0.002

void span_choose_same(struct query_list *query, const struct cgperf_snapshot *span)
{
	query_list_add(query, "since=%" PRIu64, cgperf_snapshot_first_seq(span) - 1);
	query_list_add(query, "at=%.3f", cgperf_snapshot_time(span));
}

void span_choose_end_before(struct query_list *query, const struct cgperf_snapshot *span)
{
	double length_s = (double)cgperf_snapshot_interval_ns(span) / NS_PER_S;

	query_list_add(query, "at=%.3f", cgperf_snapshot_time(span) - length_s - STEP_BACK_S);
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
	    streq(cgperf_snapshot_instance(reply), cgperf_snapshot_instance(span)))
		return 0;
	return error_set(error, -ESTALE,
			 "the daemon restarted, or its clock was set back, meanwhile: try again");
}
