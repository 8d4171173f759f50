/* SPDX-License-Identifier: MIT */
#include "archive/walk.h"

#include "archive/reach.h"

/* One search for a run. */
struct search {
	struct walk *walk;
	struct store *store;
	const struct mark *mark;
	struct span clocks;
	struct era era; /* no record outside it is taken */
};

/* A level's first record that could be taken. */
struct candidate {
	struct block *block; /* NULL if there is none */
	size_t index;
	bool is_over; /* there is none, because the record right after the mark is past the end */
};

static const struct record *record_of(const struct candidate *candidate)
{
	return &candidate->block->records[candidate->index];
}

static uint64_t first_clock(const struct block *block, const struct record *record)
{
	return clock_from_time(record->first_time_ns, block->shift_ns);
}

static struct span times_in(const struct search *search, const struct block *block)
{
	return (struct span){ clock_to_time(search->clocks.from_ns, block->shift_ns),
			      clock_to_time(search->clocks.to_ns, block->shift_ns),
			      search->clocks.slack_ns };
}

/* The first record of a level after a clock. The walk keeps its block. */
static int find_after(struct walk *walk, struct store *store, enum level level, uint64_t after_ns,
		      struct candidate *found)
{
	struct block **block = &walk->loaded[level];

	*found = (struct candidate){ 0 };
	if (!*block || after_ns >= clock_of(*block, block_last(*block)) ||
	    after_ns <
		    MIN(walk->loaded_after_ns[level], first_clock(*block, (*block)->records) - 1)) {
		int r;

		block_unref(TAKE(*block));
		walk->loaded_after_ns[level] = after_ns;
		r = store_load(store, level, after_ns, block);
		if (r <= 0)
			return r;
	}
	for (found->block = *block; clock_of(*block, record_of(found)) <= after_ns;)
		found->index++;
	return 0;
}

static bool is_past_end(const struct search *search, const struct block *block,
			const struct record *record)
{
	struct span times = times_in(search, block);

	return clock_of(block, record) > search->era.until_ns || span_ends_before(&times, record);
}

static int find_candidate(const struct search *search, enum level level, struct candidate *found)
{
	const struct mark *mark = search->mark;
	uint64_t after_ns = MAX(MAX(mark->clock_ns, search->clocks.from_ns), search->era.after_ns);
	int r;

	while ((r = find_after(search->walk, search->store, level, after_ns, found)) == 0 &&
	       found->block) {
		const struct record *record = record_of(found);
		struct span times = times_in(search, found->block);

		if (is_past_end(search, found->block, record)) {
			found->is_over = mark->clock_ns &&
					 mark_leads_to(mark, found->block->author.instance, record);
			found->block = NULL;
			break;
		}
		if (!span_starts_after(&times, record) &&
		    (record->first_seq > mark->seq ||
		     !streq(mark->instance, found->block->author.instance)))
			break;
		after_ns = clock_of(found->block, record);
	}
	return r;
}

/* Whether no level can have anything that is wanted before it. */
static bool is_seamless(const struct search *search, const struct candidate *candidate)
{
	struct span times = times_in(search, candidate->block);

	if (search->mark->instance[0] && search->mark->clock_ns >= search->clocks.from_ns)
		return mark_leads_to(search->mark, candidate->block->author.instance,
				     record_of(candidate));
	return span_lead(&times, record_of(candidate)) == 0;
}

/* Whether it gives the same as the finer records would. */
static bool fits(const struct search *search, enum level level, const struct block *block,
		 const struct record *record)
{
	const struct wish *wish = &search->walk->wish;
	struct span times = times_in(search, block);
	uint64_t start_ns, end_ns;

	if (level == LEVEL_INTERVALS || level > wish->coarsest)
		return level == LEVEL_INTERVALS;
	start_ns = level_period(level, record);
	end_ns = start_ns + level_length(level);
	return start_ns >= times.from_ns && end_ns <= times.to_ns &&
	       (!wish->steps.length_ns ||
		steps_index(wish->steps, start_ns) == steps_index(wish->steps, end_ns - 1));
}

/* Of those that begin first: the coarsest that fits, or else the finest. LEVELS for none. */
static enum level choose_earliest(const struct search *search, const struct candidate *candidates)
{
	enum level chosen = LEVELS;
	uint64_t earliest_ns = UINT64_MAX;

	for (enum level level = 0; level < LEVELS; level++) {
		const struct candidate *candidate = &candidates[level];
		uint64_t clock_ns;

		if (!candidate->block)
			continue;
		clock_ns = is_seamless(search, candidate)
				   ? 0
				   : first_clock(candidate->block, record_of(candidate));
		if (clock_ns < earliest_ns ||
		    (clock_ns == earliest_ns &&
		     fits(search, level, candidate->block, record_of(candidate)))) {
			chosen = level;
			earliest_ns = clock_ns;
		}
	}
	return chosen;
}

/* Returns the level, or LEVELS for none. Most often the first level that it tries settles it. */
static int choose(const struct search *search, struct candidate *candidates)
{
	enum level coarsest = search->walk->wish.coarsest;

	for (enum level tried = 0; tried < LEVELS; tried++) {
		enum level level = tried <= coarsest ? coarsest - tried : tried;
		struct candidate *candidate = &candidates[level];
		int r = find_candidate(search, level, candidate);

		if (r < 0)
			return r;
		if (level == LEVEL_INTERVALS && candidate->is_over)
			return LEVELS;
		if (candidate->block && is_seamless(search, candidate) &&
		    fits(search, level, candidate->block, record_of(candidate)))
			return (int)level;
	}
	return (int)choose_earliest(search, candidates);
}

/* `oldest` has each level's first row. */
static uint64_t resolution_of(const struct search *search, enum level level,
			      const struct block *block, const struct record *record,
			      const struct stored *oldest)
{
	enum level finest = fits(search, level, block, record) ? 0 : level;

	while (finest < level && oldest[finest].first_clock_ns > first_clock(block, record))
		finest++;
	return level_length(finest);
}

/* It stops where another level may be the better one. */
static bool run_goes_on(const struct search *search, const struct run *run,
			const struct stored *oldest)
{
	const struct record *record = &run->block->records[run->end];
	enum level level = run->level;

	if (run->end == run->block->record_count || is_past_end(search, run->block, record) ||
	    resolution_of(search, level, run->block, record, oldest) != run->resolution_ns)
		return false;
	if (!fits(search, level, run->block, record) &&
	    oldest[level - 1].first_clock_ns <= first_clock(run->block, record))
		return false;
	return level >= search->walk->wish.coarsest ||
	       level_period(level + 1, record) == level_period(level + 1, record - 1);
}

static int find_run(const struct search *search, struct run *run)
{
	struct candidate candidates[LEVELS] = { 0 };
	struct stored oldest[LEVELS];
	int r = choose(search, candidates);
	enum level level = (enum level)r;

	if (r < 0 || level == LEVELS)
		return MIN(r, 0);
	for (enum level finer = 0; finer < level; finer++) {
		oldest[finer].first_clock_ns = UINT64_MAX;
		r = store_find(search->store, finer, ROW_AFTER, 0, &oldest[finer]);
		if (r < 0)
			return r;
	}
	*run = (struct run){
		.block = block_ref(candidates[level].block),
		.index = candidates[level].index,
		.end = candidates[level].index + 1,
		.level = level,
		.resolution_ns = resolution_of(search, level, candidates[level].block,
					       record_of(&candidates[level]), oldest),
		.from_ns = times_in(search, candidates[level].block).from_ns,
	};
	while (run_goes_on(search, run, oldest))
		run->end++;
	return 0;
}

/* The finest record of an era that has a clock. */
static int find_covering(struct walk *walk, struct store *store, const struct era *era,
			 uint64_t clock_ns, struct candidate *found)
{
	for (enum level level = 0; level < LEVELS; level++) {
		int r = find_after(walk, store, level, clock_ns - 1, found);

		if (r < 0 ||
		    (found->block && clock_of(found->block, record_of(found)) <= era->until_ns &&
		     record_start(record_of(found)) < walk->wish.span.to_ns + SPAN_SLACK_NS))
			return r;
	}
	found->block = NULL;
	return 0;
}

/* Sets `clocks.to_ns`. Of a time that came twice, the later is meant. */
static int find_end(struct walk *walk, struct store *store, struct candidate *found)
{
	struct era era = { .after_ns = COUNT_MAX };

	do {
		int r = store_era(store, era.after_ns, &era);
		uint64_t clock_ns = clock_from_time(walk->wish.span.to_ns, era.shift_ns);

		if (r < 0)
			return r;
		if (walk->wish.has_at && (clock_ns <= era.after_ns || clock_ns > era.until_ns))
			continue;
		walk->clocks.to_ns = walk->clocks.to_ns ?: clock_ns;
		r = walk->wish.has_at ? find_covering(walk, store, &era, clock_ns, found) : 0;
		if (r < 0 || !walk->wish.has_at)
			return r;
		if (found->block) {
			walk->clocks.to_ns =
				MAX(clock_ns, first_clock(found->block, record_of(found)));
			return 0;
		}
	} while (era.after_ns > 0);
	return 0;
}

/* Moves the start to the level's last row that has nothing after `since`, by bisection. */
static int find_start(struct walk *walk, struct store *store, enum level level)
{
	struct mark *start = &walk->start;
	uint64_t high_ns = walk->clocks.to_ns;

	for (uint64_t low_ns = start->clock_ns; low_ns < high_ns;) {
		uint64_t middle_ns = high_ns - (high_ns - low_ns) / 2;
		struct stored row = { 0 };
		int r = store_find(store, level, ROW_UP_TO, middle_ns, &row);

		if (r < 0)
			return r;
		if (r > 0 && row.seq > start->seq && streq(row.instance, start->instance)) {
			high_ns = row.clock_ns - 1;
		} else {
			start->clock_ns = MAX(start->clock_ns, row.clock_ns);
			low_ns = middle_ns;
		}
	}
	return 0;
}

static int resolve_clocks(struct walk *walk, struct store *store)
{
	const struct wish *wish = &walk->wish;
	struct candidate end = { 0 };
	int r = find_end(walk, store, &end);

	walk->clocks.slack_ns = wish->span.slack_ns;
	if (wish->kind == WISH_WINDOW) {
		walk->clocks.from_ns = count_since(walk->clocks.to_ns, MAX(wish->window_ns, 1));
		/* However short the window, it has the record at its end. */
		if (end.block && wish->window_ns <= record_interval_ns(record_of(&end)) / 2)
			walk->clocks.slack_ns = 0;
		walk->hopeless = !wish->window_ns && !end.block;
		return r;
	}
	memcpy(walk->start.instance,
	       wish->instance[0] || !end.block ? wish->instance : end.block->author.instance,
	       INSTANCE_SIZE);
	walk->start.seq = wish->since;
	walk->hopeless = !walk->start.instance[0];
	for (enum level level = 0; r == 0 && level < LEVELS; level++)
		r = find_start(walk, store, level);
	return r;
}

/* How much of what is wished for the archive may have. */
static int measure(const struct walk *walk, struct store *store, uint64_t *length_ns)
{
	struct span clocks = walk->wish.kind == WISH_SPAN ? walk->wish.span : walk->clocks;
	struct reach reach;
	int r = reach_read(store, &reach);

	if (walk->wish.kind == WISH_SPAN)
		*length_ns = count_since(MIN(clocks.to_ns, MAX(reach.end_ns, reach.repeated_ns)),
					 MAX(clocks.from_ns, reach.start_ns));
	else
		*length_ns = count_since(
			MIN(clocks.to_ns, reach_clock(&reach)),
			MAX(MAX(clocks.from_ns, walk->start.clock_ns), reach_first_clock(&reach)));
	return r;
}

static int resolve(struct walk *walk, struct store *store)
{
	struct wish *wish = &walk->wish;
	uint64_t length_ns = UINT64_MAX;
	int r = wish->kind == WISH_SPAN ? 0 : resolve_clocks(walk, store);

	if (r == 0 && wish->coarsest > 0 && !wish->however_short)
		r = measure(walk, store, &length_ns);
	while (wish->coarsest > 0 && length_ns <= SUMMARIES_IN_SPAN * level_length(wish->coarsest))
		wish->coarsest--;
	walk->resolved = r == 0;
	return r;
}

int walk_next(struct walk *walk, struct store *store)
{
	const struct span *times = &walk->wish.span;
	int r = walk->resolved ? 0 : resolve(walk, store);
	struct search search = { walk,
				 store,
				 walk->mark.clock_ns ? &walk->mark : &walk->start,
				 walk->clocks,
				 { 0, COUNT_MAX, 0 } };

	block_unref(TAKE(walk->run.block));
	if (r < 0 || walk->hopeless)
		return r;
	if (walk->wish.kind != WISH_SPAN)
		return find_run(&search, &walk->run);

	for (uint64_t clock_ns = search.mark->clock_ns;
	     r == 0 && !walk->run.block && clock_ns < COUNT_MAX; clock_ns = search.era.until_ns) {
		r = store_era(store, clock_ns + 1, &search.era);
		search.clocks = (struct span){ clock_from_time(times->from_ns, search.era.shift_ns),
					       clock_from_time(times->to_ns, search.era.shift_ns),
					       times->slack_ns };
		if (r == 0 && search.clocks.from_ns < search.era.until_ns &&
		    search.clocks.to_ns > search.era.after_ns)
			r = find_run(&search, &walk->run);
	}
	return r;
}

size_t walk_spare_bytes(const struct walk *walk)
{
	size_t bytes = 0;

	for (enum level level = 0; level < LEVELS; level++)
		bytes += walk->loaded[level] ? block_bytes(walk->loaded[level]) : 0;
	return bytes;
}

void walk_forget(struct walk *walk)
{
	for (enum level level = 0; level < LEVELS; level++)
		block_unref(TAKE(walk->loaded[level]));
}

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	walk_forget(walk);
	block_unref(walk->run.block);
	free(walk);
}
