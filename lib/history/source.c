/* SPDX-License-Identifier: MIT */
#include "history/source.h"

/* For going backwards. `*block` is that of the last call, or NULL. */
static const struct record *step_to(const struct block_source *source, const struct block **block,
				    uint64_t seq)
{
	if (!*block || seq < block_first_seq(*block))
		*block = source->find(source, seq);
	return &(*block)->records[seq - block_first_seq(*block)];
}

const struct record *source_record(const struct block_source *source, uint64_t seq)
{
	return step_to(source, &(const struct block *){ NULL }, seq);
}

/* Not a binary search: after the clock has been stepped back, times are not in order. */
uint64_t source_find_time(const struct block_source *source, uint64_t time_ns)
{
	const struct block *block = NULL;

	for (uint64_t seq = source->latest; seq && seq >= source->oldest; seq--) {
		const struct record *record = step_to(source, &block, seq);
		uint64_t end_ns = record->time_ns,
			 start_ns = count_since(end_ns, record->length_ns);

		if (time_ns > end_ns || time_ns + NS_PER_MS <= start_ns)
			continue;
		/* Lengths come from another clock, which leaves cracks between the intervals. */
		if (seq > source->oldest) {
			uint64_t before_ns = source_record(source, seq - 1)->time_ns;

			if (before_ns < end_ns && before_ns + NS_PER_MS > start_ns)
				start_ns = before_ns;
		}
		if (time_ns > start_ns)
			return seq;
	}
	return 0;
}

uint64_t source_find_window(const struct block_source *source, uint64_t last, uint64_t slack_ns,
			    uint64_t *window_ns)
{
	const struct block *block = NULL;
	uint64_t first = last;

	*window_ns = count_since(*window_ns, step_to(source, &block, last)->length_ns);
	for (; first > source->oldest; first--) {
		uint64_t length_ns = step_to(source, &block, first - 1)->length_ns;

		if (*window_ns <= MIN(length_ns / 2, slack_ns)) {
			*window_ns = 0;
			break;
		}
		*window_ns = count_since(*window_ns, length_ns);
	}
	return first;
}

bool source_find_span(const struct block_source *source, const struct span *span, uint64_t *first,
		      uint64_t *last)
{
	const struct block *block = NULL;
	bool found = false;

	for (uint64_t seq = source->latest; seq && seq >= source->oldest; seq--) {
		if (!span_has(span, step_to(source, &block, seq)))
			continue;
		*first = seq;
		*last = found ? *last : seq;
		found = true;
	}
	return found;
}
