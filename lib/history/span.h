/* SPDX-License-Identifier: MIT */
/* Which records belong to a stretch of time. Memory and the archive both go by this. */
#pragma once

#include "history/block.h"

/* Times are printed to the millisecond, and are to choose what they were printed for. */
#define SPAN_SLACK_NS NS_PER_MS

/* A span has each record that overlaps it. */
struct span {
	uint64_t from_ns, to_ns;

	/* At the start, an overlap of up to this much and up to half an interval does not count. */
	uint64_t slack_ns;
};

static inline uint64_t span_slack(const struct span *span, const struct record *record)
{
	return MIN(span->slack_ns, record_interval_ns(record) / 2);
}

static inline bool span_starts_after(const struct span *span, const struct record *record)
{
	return count_since(record->time_ns, span->from_ns) <= span_slack(span, record);
}

static inline bool span_ends_before(const struct span *span, const struct record *record)
{
	return record->time_ns > span->to_ns && record_start(record) + SPAN_SLACK_NS >= span->to_ns;
}

static inline bool span_has(const struct span *span, const struct record *record)
{
	return !span_starts_after(span, record) && !span_ends_before(span, record);
}

/* How much of the span lies before a record, unless that is only rounding. */
static inline uint64_t span_lead(const struct span *span, const struct record *record)
{
	uint64_t lead_ns = count_since(record_start(record), span->from_ns);

	return lead_ns > span_slack(span, record) + SPAN_SLACK_NS ? lead_ns : 0;
}

/* Time, cut into steps of one length. One of them begins at `anchor_ns`. */
struct steps {
	uint64_t length_ns, anchor_ns;
};

/* Equal for two times in one step. */
static inline uint64_t steps_index(struct steps steps, uint64_t time_ns)
{
	uint64_t phase_ns = steps.anchor_ns % steps.length_ns;

	return time_ns < phase_ns ? 0 : 1 + (time_ns - phase_ns) / steps.length_ns;
}
