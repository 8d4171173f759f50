/* SPDX-License-Identifier: MIT */
/* Answers with no server and no daemon: from a history, and from one of its blocks alone. */
#include <inttypes.h>

#include "../../fixtures/sample.h"
#include "../../fixtures/unit.h"
#include "history/item.h"

#define INTERVALS 200

static struct sample *sample;
static struct text text;

/* Each interval has 100 cgroups of its own, and one that stays. */
static void set_up(void)
{
	uint32_t jobs, service;

	sample = sample_new(INTERVALS);
	jobs = sample_add(sample, SLOT_ROOT, "jobs");
	service = sample_add(sample, SLOT_ROOT, "a.service");
	for (int i = 0; i < INTERVALS; i++) {
		for (int job = 0; job < 100; job++) {
			char name[32];
			uint32_t slot;

			snprintf(name, sizeof(name), "job-%d", (int)random_below(1000000));
			slot = sample_add(sample, jobs, name);
			sample_run(sample, slot, 0, 1000, random_below(1000));
			sample_remove(sample, slot);
		}
		sample_run(sample, service, 1, 5000, 1);
		sample_tick(sample);
	}
}

static void tear_down(void)
{
	text_clear(&text);
	sample_free(sample);
}

/* The reply or the error: from the history, or else from that block. */
static char *answer_from(struct block *block, const char *target)
{
	CLEANUP(query_free) struct query *query = NULL;
	struct error error;

	text_clear(&text);
	ck_assert_int_eq(query_parse(target, &query, NULL), 0);
	if ((block ? sample_answer_block(sample, block, query, &text, &error)
		   : sample_answer(sample, history_source(sample->history), query, &text, &error)) <
	    0)
		return strdup(error.text);
	return strndup(text.data, text.length);
}

static struct block *copy_of_block(uint64_t seq)
{
	const struct block_source *source = history_source(sample->history);
	const struct block *block = source->find(source, seq);

	return block_copy(block, 0, block->record_count, true);
}

static const char *const shapes[] = { "", "top=7&by=page_faults&raw=1", "format=keyed",
				      "cgroup=/jobs/*1" };

START_TEST(a_later_block_alone_gives_the_same_answer)
{
	CLEANUP(block_unref) struct block *block = copy_of_block(130);
	auto_free char *expected = NULL, *actual = NULL, *target = NULL;

	ck_assert(block_first_seq(block) > 100 && block_last(block)->seq < INTERVALS);
	ck_assert_int_gt(asprintf(&target, "/v1/snapshot?from=%" PRIu64 "&to=%" PRIu64 "&%s",
				  SAMPLE_START_S + block_first_seq(block) - 1,
				  SAMPLE_START_S + block_last(block)->seq, shapes[_i]),
			 0);
	expected = answer_from(NULL, target);
	actual = answer_from(block, target);
	ck_assert_msg(expected[0] == '{' && strlen(expected) > 500, "%s", expected);
	ck_assert(streq(actual, expected));
}

START_TEST(a_block_that_is_cut_short_is_called_damaged)
{
	CLEANUP(block_unref) struct block *block = copy_of_block(INTERVALS);
	auto_free char *answer = NULL;

	block->items.size--;
	answer = answer_from(block, "/v1/snapshot?from=0");
	ck_assert_str_eq(answer, "a block of intervals is damaged");
}

START_TEST(only_a_cgroup_takes_changes_to_the_tree)
{
	CLEANUP(block_unref) struct block *block = copy_of_block(INTERVALS);
	auto_free char *answer = NULL;

	items_put_change(&block->items,
			 &(struct change){ CHANGE_FOLDED, SLOT_SYSTEM, .folded = 1 });
	block->records[block->record_count - 1].end = block->items.size;
	answer = answer_from(block, "/v1/snapshot?from=0");
	ck_assert_str_eq(answer, "a block of intervals is damaged");
}

static struct answer_context live_context(void)
{
	return (struct answer_context){ history_source(sample->history),
					sample->events,
					sample->metrics,
					{ "host", "abc", "bpf", NS_PER_S },
					.tallies = sample->tallies };
}

/* Returns how many steps it took. The history forgets all but its last block before `shrink_at`. */
static unsigned count_steps(const char *target, unsigned shrink_at, int expected)
{
	const struct answer_context context = live_context();
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(answer_free) struct answer *answer = NULL;
	struct error error;
	unsigned steps = 0;
	int r;

	ck_assert_int_eq(query_parse(target, &query, NULL), 0);
	answer = answer_new(&context, query, 0);
	do {
		if (++steps == shrink_at)
			history_set_limits(sample->history,
					   &(struct history_limits){ 2 * NS_PER_S, SIZE_MAX, 0 });
		r = answer_step(answer, &text, &error);
	} while (r == ANSWER_WORKING || r == ANSWER_CHOSEN);
	ck_assert_int_eq(r, expected);
	return steps;
}

/* 20,000 cgroups are read, sorted, rolled up, freed and so on. Each of those takes steps. */
START_TEST(long_work_comes_in_many_steps)
{
	unsigned merged = count_steps("/v1/snapshot?window=1h&depth=0", 0, ANSWER_PIECE);

	ck_assert_uint_le(count_steps("/v1/snapshot", 0, ANSWER_PIECE), 3);
	ck_assert_uint_gt(merged, 50);
	ck_assert_uint_gt(count_steps("/v1/snapshot?window=1h", 0, ANSWER_PIECE), merged + 30);
	ck_assert_uint_gt(
		count_steps("/v1/snapshot?window=1h&top=1&by=page_faults", 0, ANSWER_PIECE),
		merged + 10);
	ck_assert_uint_gt(count_steps("/v1/snapshot?window=1h&cgroup=/**/*x*", 0, ANSWER_PIECE),
			  merged + 2);
	ck_assert_uint_gt(count_steps("/v1/history?cgroup=/mistyped", 0, -ENOENT), 50);
}

START_TEST(a_merge_begins_again_if_its_intervals_are_forgotten)
{
	count_steps("/v1/snapshot?window=1h&depth=0", 4, ANSWER_PIECE);
	ck_assert(memmem(text.data, text.length, "\"seq\":200,\"first_seq\":199,", 26));
}

static unsigned path_count(void)
{
	return HASH_COUNT(history_source(sample->history)->paths->by_text);
}

static const struct {
	const char *target;
	int outcome;
	bool rewinds;
} merges[] = {
	{ "/v1/snapshot?window=1h&depth=0", ANSWER_PIECE, false },
	{ "/v1/snapshot?window=1h&depth=0", ANSWER_PIECE, true },
	{ "/v1/snapshot?window=1h&depth=0&format=keyed", ANSWER_PIECE, false },
	{ "/v1/snapshot?window=1h&cgroup=/mistyped", -ENOENT, false },
	{ "/v1/history?cgroup=/mistyped", -ENOENT, false },
	{ "/v1/history?cgroup=/a.service/gone", ANSWER_BEGUN, false },
};

START_TEST(a_merge_is_freed_in_steps_however_it_ends)
{
	const struct answer_context context = live_context();
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(answer_free) struct answer *answer = NULL;
	bool rewinds = merges[_i].rewinds;
	unsigned at_first, most = 0;
	struct error error;
	int r;

	sample_remove(sample, sample_add(sample, SLOT_ROOT + 2, "gone"));
	sample_tick(sample);
	sample_tick(sample);
	at_first = path_count();
	ck_assert_int_eq(query_parse(merges[_i].target, &query, NULL), 0);
	answer = answer_new(&context, query, 0);
	do {
		unsigned before = path_count();

		if (rewinds && before > 15000) {
			answer_rewind(answer);
			rewinds = false;
		}
		r = answer_step(answer, &text, &error);
		most = MAX(most, before);
		ck_assert_uint_lt(before, path_count() + 5000);
	} while (r == ANSWER_WORKING || r == ANSWER_CHOSEN);
	ck_assert_int_eq(r, merges[_i].outcome);
	ck_assert_uint_gt(most, 15000);
	ck_assert_uint_eq(path_count(), at_first);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, a_later_block_alone_gives_the_same_answer, 0,
			    ARRAY_SIZE(shapes));
	tcase_add_test(tests, a_block_that_is_cut_short_is_called_damaged);
	tcase_add_test(tests, only_a_cgroup_takes_changes_to_the_tree);
	tcase_add_test(tests, long_work_comes_in_many_steps);
	tcase_add_loop_test(tests, a_merge_is_freed_in_steps_however_it_ends, 0,
			    ARRAY_SIZE(merges));
	tcase_add_test(tests, a_merge_begins_again_if_its_intervals_are_forgotten);
}
