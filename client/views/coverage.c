/* SPDX-License-Identifier: MIT */
#include "views/coverage.h"

#include <inttypes.h>

#include "util/span.h"
#include "util/terminal.h"

const char *format_span(const struct cgperf_snapshot *span, char text[SPAN_TEXT_SIZE])
{
	size_t date_length = strlen("2026-12-24 ");
	char start[NUMBER_SIZE], end[NUMBER_SIZE];

	format_time(span_start(span), span_extent_ns(span), start);
	format_time(cgperf_snapshot_time(span), span_extent_ns(span), end);
	snprintf(text, SPAN_TEXT_SIZE, "%s to %s", start,
		 strncmp(start, end, date_length) == 0 ? end + date_length : end);
	return text;
}

const char *describe_span(const struct cgperf_snapshot *span, char text[SPAN_TEXT_SIZE])
{
	uint64_t length_ns = cgperf_snapshot_interval_ns(span);
	char length[NUMBER_SIZE], when[SPAN_TEXT_SIZE];

	format_length(length_ns, length);
	if (cgperf_snapshot_start_time(span) > 0)
		snprintf(text, SPAN_TEXT_SIZE, "the %s recorded from %.*s", length, 2 * NUMBER_SIZE,
			 format_span(span, when));
	else
		snprintf(text, SPAN_TEXT_SIZE, "the %s up to %.*s", length, NUMBER_SIZE,
			 format_time(cgperf_snapshot_time(span), length_ns, when));
	return text;
}

void coverage_add(struct coverage *coverage, const struct cgperf_snapshot *snapshot)
{
	coverage->recorded_ns += cgperf_snapshot_interval_ns(snapshot);
	coverage->missing_ns += cgperf_snapshot_missing_ns(snapshot);
	coverage->resolution_ns =
		MAX(coverage->resolution_ns, cgperf_snapshot_resolution_ns(snapshot));
	coverage->set_back |= span_was_set_back(snapshot);
}

void coverage_report(const struct coverage *coverage, const char *span)
{
	char first[NUMBER_SIZE], second[NUMBER_SIZE];

	if (coverage->missing_ns)
		notice("warning: %s of %s is missing (never counted, or no longer kept); "
		       "the counts are of the other %s",
		       format_length(coverage->missing_ns, first), span,
		       format_length(coverage->recorded_ns, second));
	if (coverage->resolution_ns)
		notice("%s reaches into summaries of %s, and is rounded to them", span,
		       format_length(coverage->resolution_ns, first));
	if (coverage->set_back)
		notice("the clock was set back in %s, so it holds more than its ends show", span);
}

void notice_missed(const struct cgperf_snapshot *snapshot)
{
	if (cgperf_snapshot_missed(snapshot))
		notice("%" PRIu64 " intervals before %" PRIu64 " are no longer kept",
		       cgperf_snapshot_missed(snapshot), cgperf_snapshot_first_seq(snapshot));
}

void notice_coverage(const struct cgperf_snapshot *snapshot)
{
	struct coverage coverage = { 0 };

	notice_missed(snapshot);
	coverage_add(&coverage, snapshot);
	coverage_report(&coverage, SPAN_ASKED_FOR);
}
