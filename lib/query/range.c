/* SPDX-License-Identifier: MIT */
#include "query/range.h"

#include <inttypes.h>

#define TIME_FORMAT "%" PRIu64 ".%03" PRIu64
#define TIME_PARTS(ns) (ns) / NS_PER_S, (ns) % NS_PER_S / NS_PER_MS

int range_check_since(const struct block_source *source, const struct query *query,
		      struct error *error)
{
	if (!query->has_since || query->since <= source->latest)
		return 0;
	if (source->latest == 0)
		return error_set(error, -ENOENT,
				 "since=%" PRIu64 " has not happened: no interval has ended yet, "
				 "and they count from 1 again after a restart",
				 query->since);
	return error_set(error, -ENOENT,
			 "since=%" PRIu64 " has not happened: intervals %" PRIu64 " to %" PRIu64
			 " are kept, and they count from 1 again after a restart",
			 query->since, source->oldest, source->latest);
}

static int find_at(const struct block_source *source, const struct query *query,
		   uint64_t present_ns, uint64_t *seq, struct error *error)
{
	const struct record *oldest = source_record(source, source->oldest);
	uint64_t start_ns = count_since(oldest->time_ns, oldest->length_ns);
	uint64_t end_ns = source_record(source, source->latest)->time_ns;
	uint64_t at_ns =
		query->at_is_relative ? count_since(present_ns, query->at_ns) : query->at_ns;

	*seq = source_find_time(source, at_ns);
	/* The interval that covers it is still open, and the latest is the nearest there is. */
	if (!*seq && at_ns >= end_ns && at_ns <= present_ns)
		*seq = source->latest;
	if (*seq)
		return 0;
	return error_set(error, -ENOENT,
			 "at: no kept interval covers " TIME_FORMAT
			 "; the history runs from " TIME_FORMAT " to " TIME_FORMAT
			 ", which is the last %" PRIu64 "s",
			 TIME_PARTS(at_ns), TIME_PARTS(start_ns + NS_PER_MS), TIME_PARTS(end_ns),
			 count_since(present_ns, start_ns) / NS_PER_S);
}

int range_choose(const struct block_source *source, const struct query *query, uint64_t present_ns,
		 struct range *range, struct error *error)
{
	uint64_t last = source->latest;
	int r = query->has_at ? find_at(source, query, present_ns, &last, error) : 0;

	if (r < 0)
		return r;
	*range = (struct range){ .first = last, .last = last };
	if (query->window_ns)
		range->first = source_find_window(source, last, query->window_ns);
	if (!query->has_since)
		return 0;
	if (query->since >= last)
		return error_set(error, -EINVAL,
				 "since=%" PRIu64
				 " is not before at, which is in interval %" PRIu64,
				 query->since, last);
	range->first = MAX(query->since + 1, source->oldest);
	range->missed = range->first - (query->since + 1);
	return 0;
}
