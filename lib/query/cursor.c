/* SPDX-License-Identifier: MIT */
#include "query/cursor.h"

static void drop_run(struct cursor *cursor)
{
	block_unref(TAKE(cursor->run.block));
	cursor->has_run = false;
}

void cursor_clear(struct cursor *cursor)
{
	drop_run(cursor);
	walk_free(TAKE(cursor->walk));
}

static void set_mark(struct mark *mark, const char *instance, uint64_t seq)
{
	if (!streq(mark->instance, instance))
		snprintf(mark->instance, sizeof(mark->instance), "%s", instance);
	mark->seq = seq;
}

int cursor_begin(struct cursor *cursor, const struct range *range)
{
	cursor_clear(cursor);
	cursor->range = *range;
	cursor->progress =
		(struct progress){ .next_seq = range->first, .in_memory = !range->reaches_back };
	cursor_begin_piece(cursor);
	if (range->follows_since)
		set_mark(&cursor->progress.mark, cursor->context->origin.instance,
			 range->wish.since);
	if (!range->reaches_back)
		return 0;
	cursor->walk = calloc(1, sizeof(*cursor->walk));
	if (!cursor->walk)
		return -ENOMEM;
	cursor->walk->wish = range->wish;
	return 0;
}

static bool is_live(const struct cursor *cursor, const char *instance)
{
	return cursor->context->source->live && streq(instance, cursor->context->origin.instance);
}

/* A block in memory has no author. */
static const char *instance_of(const struct cursor *cursor, const struct block *block)
{
	return block->author.instance[0] ? block->author.instance
					 : cursor->context->origin.instance;
}

static enum next found(const struct cursor *cursor, struct block *block, size_t index,
		       struct place *place)
{
	*place = (struct place){ block, index,
				 cursor->progress.time_ns &&
					 mark_leads_to(&cursor->progress.mark,
						       instance_of(cursor, block),
						       &block->records[index]) };
	return NEXT_RECORD;
}

static bool is_endless(const struct cursor *cursor)
{
	return cursor->range.last == UINT64_MAX;
}

static bool memory_comes_next(const struct cursor *cursor)
{
	const struct run *run = &cursor->run;
	uint64_t oldest = cursor->context->source->oldest;
	uint64_t in_memory = MAX(cursor->progress.next_seq, oldest), in_archive;
	bool is_past_range, skips_some, is_coarser;

	if (!run->block || !is_live(cursor, run->block->author.instance))
		return !run->block;
	in_archive = run->block->records[run->index].first_seq;
	is_past_range =
		in_archive > cursor->range.latest && (!is_endless(cursor) || in_archive >= oldest);
	skips_some = in_memory < in_archive; /* which the disk never took */
	is_coarser = in_memory == in_archive && run->resolution_ns;
	return is_past_range || (in_memory <= cursor->range.last && (skips_some || is_coarser));
}

/* A stream may have taken so long over the archive that memory has moved on. */
static bool returns_to_archive(struct cursor *cursor)
{
	const struct block_source *source = cursor->context->source;
	struct progress *progress = &cursor->progress;
	struct walk *walk = cursor->walk;

	if (!walk || !is_endless(cursor) || progress->sought_seq == progress->next_seq)
		return false;
	cursor_shed(cursor);
	*walk = (struct walk){ .wish = { WISH_SINCE, .since = progress->next_seq - 1,
					 .span.to_ns =
						 source_record(source, source->latest)->time_ns } };
	snprintf(walk->wish.instance, INSTANCE_SIZE, "%s", cursor->context->origin.instance);
	progress->sought_seq = progress->next_seq;
	progress->mark.clock_ns = 0;
	progress->in_memory = false;
	return true;
}

static enum next peek_memory(struct cursor *cursor, struct place *place)
{
	const struct block_source *source = cursor->context->source;
	const struct range *range = &cursor->range;
	struct progress *progress = &cursor->progress;

	for (; progress->next_seq <= range->last; progress->next_seq++) {
		uint64_t seq = MAX(progress->next_seq, source->oldest);
		struct block *block;

		if (seq > source->latest)
			return NEXT_UNENDED;
		if (seq > progress->next_seq && !cursor->is_series && !range->reaches_back)
			return NEXT_FORGOTTEN;
		if (seq > progress->next_seq && returns_to_archive(cursor))
			return NEXT_UNREAD;
		if (seq > range->last && range->reaches_back)
			break;
		block = source->find(source, seq);
		if (!range->by_time || seq > range->latest ||
		    span_has(&range->wish.span, &block->records[seq - block_first_seq(block)]))
			return found(cursor, block, seq - block_first_seq(block), place);
		progress->next_seq = seq;
	}
	return NEXT_NONE;
}

enum next cursor_peek(struct cursor *cursor, struct place *place)
{
	if (!cursor->progress.in_memory) {
		if (!cursor->has_run)
			return NEXT_UNREAD;
		if (!memory_comes_next(cursor))
			return found(cursor, cursor->run.block, cursor->run.index, place);
		cursor->progress.in_memory = true;
		cursor_shed(cursor);
	}
	return peek_memory(cursor, place);
}

struct gaps cursor_gaps(const struct cursor *cursor, const struct place *place)
{
	const struct progress *progress = &cursor->progress;
	const struct record *record = place_record(place);
	const struct range *range = &cursor->range;
	struct span span = range->span;
	struct gaps gaps = { .resolution_ns = progress->in_memory ? 0 : cursor->run.resolution_ns };

	if (!range->by_time && streq(progress->mark.instance, instance_of(cursor, place->block)))
		gaps.missed = count_since(record->first_seq, progress->mark.seq + 1);
	if (!progress->in_memory && range->wish.kind == WISH_WINDOW)
		span.from_ns = range->wish.window_ns ? MAX(cursor->run.from_ns, 1) : 0;
	if (!progress->time_ns)
		gaps.missing_ns = span.from_ns ? span_lead(&span, record) : 0;
	else if (!place->follows ||
		 (range->by_time && record_is_stepped(record, progress->time_ns)))
		gaps.missing_ns = count_since(record_start(record), progress->time_ns);
	return gaps;
}

static void cover(struct cursor *cursor, const struct place *place)
{
	struct coverage *coverage = &cursor->coverage;
	const struct record *record = place_record(place);
	struct gaps gaps = cursor_gaps(cursor, place), *sum = &coverage->gaps;
	uint64_t start_ns = MAX(record_start(record), cursor->range.span.from_ns);

	if (coverage->records++ == 0) {
		coverage->earliest_ns = record_start(record);
		sum->missed = gaps.missed;
	} else if (!place->follows && !sum->start_ns) {
		sum->start_ns = coverage->earliest_ns;
	}
	if (coverage->records == 1 ||
	    !streq(cursor->progress.mark.instance, instance_of(cursor, place->block)))
		coverage->first_seq = record->first_seq;
	sum->missing_ns = count_add(sum->missing_ns, gaps.missing_ns);
	sum->resolution_ns = MAX(sum->resolution_ns, gaps.resolution_ns);

	/* The clock was set back, to a time that had seemed to have no record. */
	if (cursor->range.by_time && start_ns < coverage->earliest_ns) {
		sum->missing_ns = count_since(sum->missing_ns, coverage->earliest_ns - start_ns);
		coverage->earliest_ns = start_ns;
	}
	if (!streq(coverage->author.instance, place->block->author.instance))
		coverage->author = place->block->author;
}

static void pass(struct cursor *cursor, const char *instance, const struct record *record)
{
	struct progress *progress = &cursor->progress;

	set_mark(&progress->mark, instance, record->seq);
	progress->time_ns =
		cursor->range.by_time ? MAX(progress->time_ns, record->time_ns) : record->time_ns;
	if (is_live(cursor, instance))
		progress->next_seq = MAX(progress->next_seq, record->seq + 1);
}

void cursor_take(struct cursor *cursor, const struct place *place)
{
	cover(cursor, place);
	pass(cursor, instance_of(cursor, place->block), place_record(place));
	if (cursor->progress.in_memory)
		return;
	cursor->progress.mark.clock_ns = clock_of(place->block, place_record(place));
	if (++cursor->run.index == cursor->run.end)
		drop_run(cursor);
}

void cursor_skip(struct cursor *cursor, uint64_t seq)
{
	pass(cursor, cursor->context->origin.instance, source_record(cursor->context->source, seq));
}

void cursor_begin_piece(struct cursor *cursor)
{
	cursor->before_piece = cursor->progress;
	cursor->coverage = (struct coverage){ 0 };
}

/* Whether all that comes after the last record is the interval in progress. */
static bool is_up_to_date(const struct cursor *cursor)
{
	const struct answer_context *context = cursor->context;
	const struct progress *progress = &cursor->progress;

	if (context->source->live)
		return is_live(cursor, progress->mark.instance) &&
		       progress->mark.seq >= cursor->range.latest;
	return progress->time_ns == context->archive->end_ns &&
	       is_recent(context, progress->time_ns, cursor->present_ns);
}

void cursor_end_piece(struct cursor *cursor, enum next next)
{
	uint64_t rest_ns = count_since(cursor->range.span.to_ns, cursor->progress.time_ns);
	struct gaps *gaps = &cursor->coverage.gaps;

	if (next == NEXT_NONE && rest_ns > 2 * SPAN_SLACK_NS && !is_up_to_date(cursor))
		gaps->missing_ns = count_add(gaps->missing_ns, rest_ns);
}

void cursor_rewind(struct cursor *cursor)
{
	drop_run(cursor);
	cursor->progress = cursor->before_piece;
}

struct walk *cursor_lend(struct cursor *cursor)
{
	cursor->walk->mark = cursor->progress.mark;
	return TAKE(cursor->walk);
}

int cursor_return(struct cursor *cursor, struct walk *walk, struct name_table *names)
{
	cursor->walk = walk;
	cursor->run = walk->run;
	cursor->has_run = true;
	walk->run.block = NULL;
	if (!cursor->progress.mark.instance[0])
		set_mark(&cursor->progress.mark, walk->start.instance, walk->start.seq);
	return cursor->run.block ? name_table_load(names, &cursor->run.block->names, 0) : 0;
}

size_t cursor_spare_bytes(const struct cursor *cursor)
{
	return cursor->walk ? walk_spare_bytes(cursor->walk) : 0;
}

void cursor_shed(struct cursor *cursor)
{
	drop_run(cursor);
	if (cursor->walk)
		walk_forget(cursor->walk);
}
