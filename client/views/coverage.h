/* SPDX-License-Identifier: MIT */
/* Tells the user which time a reply is of, and where that falls short of what was asked for. */
#pragma once

#include "output/format.h"
#include "util/handles.h"

#define SPAN_TEXT_SIZE (4 * NUMBER_SIZE)
#define SPAN_ASKED_FOR "the span asked for"

/* "2026-12-24 03:10:00 to 03:20:00". The end has its date if that is another. Returns `text`. */
const char *format_span(const struct cgperf_snapshot *span, char text[SPAN_TEXT_SIZE]);
/* "the 10.0min up to 2026-12-24 03:20:00", with the start too if a break hides it. */
const char *describe_span(const struct cgperf_snapshot *span, char text[SPAN_TEXT_SIZE]);

/* Of one reply, or of the lines of a history. */
struct coverage {
	uint64_t recorded_ns, missing_ns;
	uint64_t resolution_ns; /* the coarsest */
	bool set_back;
};

void coverage_add(struct coverage *coverage, const struct cgperf_snapshot *snapshot);
/* On stderr. `span` is what to call it, such as SPAN_ASKED_FOR. */
void coverage_report(const struct coverage *coverage, const char *span);

/* Says on stderr if intervals were asked for by number that are no longer kept. */
void notice_missed(const struct cgperf_snapshot *snapshot);
/* All of the above, for a command that has one reply. */
void notice_coverage(const struct cgperf_snapshot *snapshot);
