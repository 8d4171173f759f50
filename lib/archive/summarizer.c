/* SPDX-License-Identifier: MIT */
#include "archive/summarizer.h"

/* Past so many cgroups that have gone, a period gets several summaries. That bounds memory. */
#define ENDED_MAX 32768

bool summary_goes_on(enum level level, const struct record *before, const struct record *record)
{
	return level < LEVEL_HOURS && record->first_seq == before->seq + 1 &&
	       level_period(level + 1, record) == level_period(level + 1, before);
}

/* Moves `place` to the first record that has not been read. Returns whether there is one. */
static int find_next(struct summarizer *summarizer)
{
	const struct block *before = summarizer->replay.block;
	struct place *place = &summarizer->place;

	if (!place->block ||
	    clock_of(place->block, block_last(place->block)) <= summarizer->clock_ns) {
		int r;

		block_unref(TAKE(place->block));
		r = store_load(summarizer->store, summarizer->level, summarizer->clock_ns,
			       &place->block);
		if (r <= 0)
			return r;
		if (name_table_load(&summarizer->paths.names, &place->block->names, 0) == -ENOMEM)
			return -ENOMEM;
		place->index = 0;
	}
	while (clock_of(place->block, place_record(place)) <= summarizer->clock_ns)
		place->index++;
	place->follows =
		before && block_is_like(before, place->block) &&
		before->shift_ns == place->block->shift_ns &&
		place_record(place)->first_seq == summarizer->replay.catalog.heading.seq + 1;
	return 1;
}

/* Returns 0 or an error. */
static int sum_up(struct summarizer *summarizer, struct summary *summary)
{
	struct replay *replay = &summarizer->replay;
	const struct place *place = &summarizer->place;
	int r = replay_seek(replay, place, BUDGET_UNLIMITED) ?: summary_begin(summary, replay);

	for (bool begins = true; r == 0; begins = false) {
		struct record last = *place_record(place);

		r = replay_add(replay, place, begins, BUDGET_UNLIMITED);
		if (r < 0)
			return r;
		summary->inherited = summary->inherited ?: replay->catalog.serials;
		summarizer->clock_ns = clock_of(place->block, &last);
		r = MIN(find_next(summarizer), 0);
		if (r == 0 &&
		    (!place->block || !place->follows || replay->catalog.ended_count > ENDED_MAX ||
		     !summary_goes_on(summarizer->level, &last, place_record(place))))
			return summary_finish(summary, &replay->catalog);
	}
	return r;
}

int summarizer_next(struct summarizer *summarizer, struct block **result)
{
	struct replay *replay = &summarizer->replay;
	int r;

	summarizer->paths.names.keeps_all = true;
	replay->bytes_max = CGROUP_BYTES_MAX;
	replay->catalog.paths = &summarizer->paths;
	replay->catalog.sums_waits = replay->catalog.sums_processes = true;
	while ((r = find_next(summarizer)) > 0) {
		const struct block *block;
		struct summary summary = { 0 };

		r = sum_up(summarizer, &summary);
		if (r == 0) {
			*result = summary.block;
			return 1;
		}
		block_unref(summary.block);
		if (r != -EBADMSG && r != -E2BIG)
			break;
		/* No reader could use that block either. */
		block = summarizer->place.block;
		summarizer->clock_ns = clock_of(block, block_last(block));
		replay_release(replay, BUDGET_UNLIMITED);
	}
	return r;
}

void summarizer_clear_at(struct summarizer *summarizer)
{
	block_unref(TAKE(summarizer->place.block));
	replay_release(&summarizer->replay, BUDGET_UNLIMITED);
	name_table_clear_at(&summarizer->paths.names);
}
