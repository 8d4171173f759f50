/* SPDX-License-Identifier: MIT */
#include "query/range.h"

#include <inttypes.h>

#define TIME_FORMAT "%" PRIu64 ".%03" PRIu64
#define TIME_PARTS(ns) (ns) / NS_PER_S, (ns) % NS_PER_S / NS_PER_MS

/* Ticks are due at round times, and come a little late. An interval due at `from` is before it. */
#define LATE_TICK_NS (100 * NS_PER_MS)

static int check_since(const struct block_source *source, const struct query *query,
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

bool is_recent(const struct answer_context *context, uint64_t end_ns, uint64_t present_ns)
{
	return context->source->live ||
	       count_since(present_ns, end_ns) / 2 < context->origin.interval_ns + NS_PER_S;
}

int range_refuse(const struct answer_context *context, const struct range *range,
		 uint64_t present_ns, struct error *error)
{
	const struct block_source *source = context->source;
	const struct wish *wish = &range->wish;
	uint64_t start_ns = context->archive ? context->archive->start_ns : 0;
	uint64_t end_ns = context->archive ? context->archive->end_ns : 0;

	if (source->latest) {
		start_ns = MIN(start_ns ?: UINT64_MAX,
			       record_start(source_record(source, source->oldest)));
		end_ns = source_record(source, source->latest)->time_ns;
	}
	if (end_ns)
		error_format(error,
			     "the history runs from " TIME_FORMAT " to " TIME_FORMAT
			     ", which is the last %" PRIu64 "s",
			     TIME_PARTS(start_ns + NS_PER_MS), TIME_PARTS(end_ns),
			     count_since(present_ns, start_ns) / NS_PER_S);
	else
		error_format(error, "no interval has been recorded yet");
	if (wish->kind == WISH_SPAN)
		error_prepend(error,
			      "no interval is kept from " TIME_FORMAT " to " TIME_FORMAT "; ",
			      TIME_PARTS(wish->span.from_ns),
			      TIME_PARTS(MIN(wish->span.to_ns, present_ns)));
	else if (wish->kind == WISH_WINDOW && wish->has_at)
		error_prepend(error, "at: no kept interval covers " TIME_FORMAT "; ",
			      TIME_PARTS(wish->span.to_ns));
	else
		error_prepend(error, "no interval is kept of that time; ");
	return -ENOENT;
}

struct choice {
	const struct answer_context *context;
	const struct block_source *source;
	const struct query *query;
	uint64_t present_ns;
	struct range *range;
};

static uint64_t time_of(const struct choice *choice, struct moment moment)
{
	if (!moment.given)
		return choice->present_ns;
	return moment.relative ? count_since(choice->present_ns, moment.ns)
			       : MIN(moment.ns, COUNT_MAX);
}

/* Whether the archive may have anything that memory does not. */
static bool archive_has_more(const struct choice *choice)
{
	const struct reach *archive = choice->context->archive;
	const struct block_source *source = choice->source;

	if (!archive || !archive->start_ns || choice->query->route == ROUTE_METRICS)
		return false;
	return !source->latest || archive->repeated_ns ||
	       archive->start_ns + SPAN_SLACK_NS <
		       record_start(source_record(source, source->oldest));
}

static int choose_span(const struct choice *choice, struct error *error)
{
	const struct block_source *source = choice->source;
	const struct query *query = choice->query;
	struct range *range = choice->range;
	struct span span = { query->from.given ? time_of(choice, query->from) : 0,
			     time_of(choice, query->to.given ? query->to : query->at),
			     SPAN_SLACK_NS };

	if (query->window_ns && query->from.given)
		span.to_ns = count_add(span.from_ns, query->window_ns);
	else if (query->window_ns)
		span.from_ns = count_since(span.to_ns, query->window_ns);
	else if (!query_is_of_the_past(query))
		span.to_ns = COUNT_MAX;
	if (span.from_ns >= span.to_ns)
		return error_set(
			error, -EINVAL, "from, " TIME_FORMAT ", is not before %s, " TIME_FORMAT,
			TIME_PARTS(MAX(span.from_ns, query->from.relative ? 0 : query->from.ns)),
			query->to.given || query->at.given ? "to" : "now", TIME_PARTS(span.to_ns));
	if (span.from_ns % NS_PER_S == 0)
		span.slack_ns = LATE_TICK_NS;

	range->wish.kind = WISH_SPAN;
	range->wish.span = range->span = span;
	range->span.to_ns = query_is_of_the_past(query) ? MIN(span.to_ns, choice->present_ns) : 0;
	range->by_time = true;
	source_find_span(source, &span, &range->first, &range->last);
	range->reaches_back =
		archive_has_more(choice) &&
		(!source->latest || span_lead(&span, source_record(source, source->oldest)) ||
		 span.from_ns < choice->context->archive->repeated_ns);
	return 0;
}

/* Finds the last interval in memory, and tells the archive where the end is. */
static void choose_end(const struct choice *choice, struct moment at)
{
	const struct block_source *source = choice->source;
	const struct reach *archive = choice->context->archive;
	struct range *range = choice->range;
	uint64_t end_ns = source->latest ? source_record(source, source->latest)->time_ns
			  : archive	 ? archive->end_ns
					 : 0;
	uint64_t at_ns = at.given ? time_of(choice, at) : end_ns;

	range->last = at.given ? source_find_time(source, at_ns) : source->latest;
	/* The interval that covers it is still open, and the latest is the nearest there is. */
	if (!range->last && at_ns >= end_ns && at_ns <= choice->present_ns &&
	    (source->latest || !source->live) && is_recent(choice->context, end_ns, at_ns)) {
		range->last = source->latest;
		at_ns = end_ns;
	}
	range->wish.has_at = at.given || !source->live;
	range->wish.span.to_ns = range->last ? source_record(source, range->last)->time_ns : at_ns;
	range->span.to_ns = range->last ? 0 : MIN(at_ns, choice->present_ns);
	if (range->last)
		snprintf(range->wish.instance, INSTANCE_SIZE, "%s",
			 choice->context->origin.instance);
}

static void choose_window(const struct choice *choice, uint64_t window_ns, uint64_t slack_ns)
{
	struct range *range = choice->range;

	range->wish.kind = WISH_WINDOW;
	range->span.slack_ns = range->wish.span.slack_ns = slack_ns;
	if (range->last) {
		range->first =
			source_find_window(choice->source, range->last, slack_ns, &window_ns);
		range->span.from_ns =
			count_since(record_start(source_record(choice->source, range->first)),
				    window_ns)
				?: 1;
	}
	range->reaches_back =
		archive_has_more(choice) &&
		(!range->last ||
		 span_lead(&range->span, source_record(choice->source, range->first)));
}

/* A length of time, like a window, means the same after the clock has been set. */
static void choose_time_ago(const struct choice *choice)
{
	struct range *range = choice->range;
	uint64_t ago_ns = choice->query->from.ns, passed_ns = 0;

	range->last = choice->source->latest;
	if (range->last)
		passed_ns = MIN(count_since(choice->present_ns,
					    source_record(choice->source, range->last)->time_ns),
				choice->context->origin.interval_ns);
	range->span.to_ns = range->last ? 0 : choice->present_ns;
	range->span.from_ns = count_since(choice->present_ns, ago_ns) ?: 1;
	range->wish.span.to_ns = choice->present_ns;
	range->wish.window_ns = MAX(ago_ns, 1);
	choose_window(choice, count_since(ago_ns, passed_ns), SPAN_SLACK_NS);
}

static int choose_since(const struct choice *choice, uint64_t since, struct error *error)
{
	const struct block_source *source = choice->source;
	const struct query *query = choice->query;
	struct range *range = choice->range;
	bool has_end = query->at.given || query->to.given;

	range->wish.kind = WISH_SINCE;
	range->wish.since = since;
	range->span.to_ns = 0;
	range->first = MAX(since + 1, source->oldest);
	range->follows_since = source->live && (range->last || !has_end);
	range->reaches_back =
		archive_has_more(choice) && (!range->follows_since || range->first > since + 1);
	if (!range->follows_since)
		return 0;
	if (check_since(source, query, error) < 0)
		return -ENOENT;
	if (has_end && since >= range->last)
		return error_set(error, -EINVAL,
				 "since=%" PRIu64
				 " is not before at, which is in interval %" PRIu64,
				 since, range->last);
	return since < range->last || query_is_series(query) ? 0 : -EAGAIN;
}

static int choose(const struct choice *choice, struct error *error)
{
	const struct block_source *source = choice->source;
	const struct query *query = choice->query;
	bool is_whole = !query_is_of_the_past(query) && query_is_series(query);

	if (query->from.relative && !query->to.given && !query->at.given && !query->window_ns) {
		choose_time_ago(choice);
		return 0;
	}
	if (query->from.given || (query->to.given && !query->has_since) ||
	    (is_whole && (!source->live || query->route == ROUTE_EXPORT)))
		return choose_span(choice, error);
	choose_end(choice, query->to.given ? query->to : query->at);
	if (query->has_since || query->route == ROUTE_STREAM)
		return choose_since(choice, query->has_since ? query->since : source->latest,
				    error);
	if (is_whole) {
		choice->range->first = MAX(source->oldest, 1);
		return 0;
	}
	choice->range->wish.window_ns = query->window_ns;
	choose_window(choice, query->window_ns, UINT64_MAX);
	return 0;
}

/* Steps are at round times, unless `from` is one itself. */
static void choose_detail(const struct query *query, struct wish *wish)
{
	uint64_t past_minute_ns = query->from.ns % NS_PER_MINUTE;

	wish->steps.length_ns = query->step_ns;
	if (!query->from.relative && past_minute_ns < NS_PER_S)
		wish->steps.anchor_ns = query->from.ns - past_minute_ns;
	wish->coarsest = LEVEL_HOURS;
	while (query_is_series(query) && level_length(wish->coarsest) > query->step_ns)
		wish->coarsest--;
	wish->however_short = query->route == ROUTE_EXPORT;
}

/* Before the first interval has ended. A plain history is empty, and a stream waits later on. */
static bool awaits_first(const struct query *query, const struct range *range)
{
	if (query->route == ROUTE_STREAM ||
	    (query->route == ROUTE_HISTORY && !query_has_time(query) && !query->window_ns))
		return false;
	return !range->reaches_back || (!query_has_time(query) && query->route != ROUTE_EXPORT);
}

int range_choose(const struct answer_context *context, const struct query *query,
		 uint64_t present_ns, struct range *range, struct error *error)
{
	const struct block_source *source = context->source;
	int r;

	*range = (struct range){ .first = source->latest + 1, .latest = source->latest };
	choose_detail(query, &range->wish);
	r = choose(&(struct choice){ context, source, query, present_ns, range }, error);
	if (query->route == ROUTE_STREAM)
		range->last = UINT64_MAX;
	return r ?: source->live && !source->latest && awaits_first(query, range) ? -EAGAIN : 0;
}
