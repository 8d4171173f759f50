/* SPDX-License-Identifier: MIT */
/* Random lives of cgroups, checked against a model that keeps everything and computes naively. */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"

#define CGROUPS 300
#define INTERVALS 60

/* A cgroup's id is its index. */
static struct {
	uint64_t parent, born, removed; /* the last two are intervals; 0 for never */
	uint64_t self[INTERVALS + 1];
} model[CGROUPS];
static uint64_t next_id, idle[INTERVALS + 1], strays[INTERVALS + 1];

static uint64_t random_living(void)
{
	uint64_t id = ROOT_ID + random_below(next_id - ROOT_ID);

	while (model[id].removed)
		id = model[id].parent;
	return id;
}

static bool is_within(uint64_t id, uint64_t top)
{
	while (id && id != top)
		id = model[id].parent;
	return id == top;
}

static void remove_cgroup(struct books *books, uint64_t top, uint64_t seq)
{
	for (uint64_t id = top; id < next_id; id++)
		if (!model[id].removed && is_within(id, top))
			model[id].removed = seq;
	tree_remove(books->tree, top);
}

/* Names repeat, so paths are often made again. */
static void make_cgroup(struct books *books, uint64_t seq)
{
	const char *name = (const char *[]){ "a", "a-b", "a.b", "b", "%", "\xff" }[random_below(6)];
	uint64_t parent = random_living();

	if (next_id == CGROUPS || tree_child(books->tree, tree_find(books->tree, parent), name))
		return;
	model[next_id].parent = parent;
	model[next_id].born = seq;
	ck_assert_int_eq(tree_add(books->tree, next_id++, parent, name), 0);
}

static void act(struct books *books, uint64_t seq)
{
	uint64_t id = random_living(), count = random_u64() >> (20 + random_below(44));
	unsigned cpu = (unsigned)random_below(5), choice = (unsigned)random_below(20);

	if (choice < 6) {
		make_cgroup(books, seq);
	} else if (choice == 6 && id != ROOT_ID) {
		remove_cgroup(books, id, seq);
	} else if (choice == 7) {
		books_run(books, cpu, OWNER_IDLE, count);
		idle[seq] += count;
	} else if (choice == 8) {
		books_run(books, cpu, CGROUPS + id, count);
		strays[seq] += count;
	} else {
		books_run(books, cpu, id, count);
		model[id].self[seq] += count;
	}
}

static uint64_t sum(const uint64_t *counts, uint64_t first, uint64_t last)
{
	uint64_t result = 0;

	while (first <= last)
		result += counts[first++];
	return result;
}

static uint64_t subtree_sum(uint64_t top, uint64_t first, uint64_t last)
{
	uint64_t result = 0;

	for (uint64_t id = top; id < next_id; id++)
		result += is_within(id, top) ? sum(model[id].self, first, last) : 0;
	return result;
}

static void check_order(const struct snapshot *snapshot)
{
	uint64_t ancestors[CGROUPS] = { 0 };

	for (size_t i = 0; i < snapshot->row_count; i++) {
		const struct row *row = &snapshot->rows[i];

		ck_assert_uint_eq(ancestors[row->path->depth], model[row->id].parent);
		ancestors[row->path->depth + 1] = row->id;
	}
}

/* `exhaustive` if every cgroup had a row of its own. */
static void check(const struct snapshot *snapshot, bool exhaustive)
{
	uint64_t first = snapshot->heading.first_seq, last = snapshot->heading.seq, selves = 0,
		 rows = 0;

	for (size_t i = 0; i < snapshot->row_count; i++) {
		const struct row *row = &snapshot->rows[i];

		selves += row->self[1].value;
		if (!exhaustive)
			continue;
		ck_assert_uint_eq(row->self[1].value, sum(model[row->id].self, first, last));
		ck_assert_uint_eq(row->delta[1].value, subtree_sum(row->id, first, last));
		ck_assert_uint_eq(row->total[1], subtree_sum(row->id, 1, last));
		ck_assert_int_eq(row->removed, !snapshot->heading.partial &&
						       model[row->id].removed &&
						       model[row->id].removed <= last);
	}
	for (uint64_t id = ROOT_ID; id < next_id; id++)
		rows += model[id].born <= last &&
			(!model[id].removed || model[id].removed >= first);
	ck_assert(!exhaustive || snapshot->row_count == rows);

	ck_assert_uint_eq(selves, subtree_sum(ROOT_ID, first, last));
	ck_assert_uint_eq(snapshot->rows[0].delta[1].value, selves);
	ck_assert_uint_eq(snapshot->rows[0].total[1], subtree_sum(ROOT_ID, 1, last));
	ck_assert_uint_eq(snapshot->idle.total[1], sum(idle, 1, last));
	ck_assert_uint_eq(snapshot->unattributed.delta[1].value, sum(strays, first, last));
	ck_assert_uint_eq(snapshot->system.delta[1].value,
			  selves + sum(idle, first, last) + sum(strays, first, last));
	check_order(snapshot);
}

static void check_split_by_cpu(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->row_count; i++) {
		struct amount amounts[5 * 2];
		uint64_t whole = 0;
		bool ran[5];

		memset(ran, 0, sizeof(ran));
		ck_assert_int_eq(
			snapshot_add_per_cpu(snapshot, &snapshot->rows[i], false, ran, amounts), 0);
		for (size_t cpu = 0; cpu < snapshot->interval->cpu_limit; cpu++)
			whole += ran[cpu] ? amounts[2 * cpu + 1].value : 0;
		ck_assert_uint_eq(whole, snapshot->rows[i].delta[1].value);
	}
}

static void check_partial(struct books *books, bool exhaustive)
{
	CLEANUP(interval_unref) struct interval *partial = ledger_partial(books->ledger);
	CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;

	ck_assert_int_eq(history_append(books->history, partial), 0);
	snapshot = history_partial(books->history, partial);
	check(snapshot, exhaustive);
	check_split_by_cpu(snapshot);
}

static void live(struct books *books, bool exhaustive)
{
	memset(model, 0, sizeof(model));
	memset(idle, 0, sizeof(idle));
	memset(strays, 0, sizeof(strays));
	next_id = ROOT_ID + 1;
	for (uint64_t seq = 1; seq <= INTERVALS; seq++) {
		CLEANUP(snapshot_unref) struct snapshot *snapshot = NULL;

		for (uint64_t steps = random_below(40); steps > 0; steps--)
			act(books, seq);
		if (seq % 7 == 0)
			check_partial(books, exhaustive);
		snapshot = books_tick(books);
		check(snapshot, exhaustive);
		check_split_by_cpu(snapshot);
	}
	ck_assert_uint_eq(history_state(books->history)->equation_failures, 0);
}

static void look_back(struct books *books, bool exhaustive)
{
	uint64_t oldest = history_source(books->history)->oldest;
	struct replay replay = { .catalog.paths = history_source(books->history)->paths };

	for (uint64_t seq = oldest; seq <= INTERVALS; seq++) {
		uint64_t last = seq + random_below(INTERVALS - seq + 1);
		CLEANUP(snapshot_unref)
		struct snapshot *merged = snapshot_of(books->history, seq, last, NULL);
		CLEANUP(snapshot_unref)
		struct snapshot *next = snapshot_of(books->history, seq, seq, &replay);

		check(merged, exhaustive);
		check(next, exhaustive);
	}
	replay_release(&replay, BUDGET_UNLIMITED);
}

START_TEST(every_interval_and_every_merger_matches_the_model)
{
	for (int round = 0; round < 5; round++) {
		CLEANUP(books_close) struct books books = books_open("a,b", CGROUPS);

		live(&books, true);
		look_back(&books, true);
	}
}

START_TEST(totals_outlast_the_intervals_that_made_them)
{
	for (int round = 0; round < 5; round++) {
		CLEANUP(books_close) struct books books = books_open("a,b", CGROUPS);

		history_set_limits(books.history,
				   &(struct history_limits){ 10 * NS_PER_S, 1 << 20, 5 });
		live(&books, true);
		ck_assert_uint_eq(history_source(books.history)->oldest, INTERVALS - 9);
		look_back(&books, true);
	}
}

START_TEST(intervals_merge_across_blocks)
{
	for (int round = 0; round < 5; round++) {
		CLEANUP(books_close) struct books books = books_open("a,b", CGROUPS);
		const struct block_source *source = history_source(books.history);

		history_set_limits(books.history,
				   &(struct history_limits){ 600 * NS_PER_S, 24 << 10, 5 });
		live(&books, true);
		ck_assert_ptr_ne(source->find(source, source->oldest),
				 source->find(source, source->latest));
		look_back(&books, true);
	}
}

START_TEST(nothing_is_lost_past_the_limit_on_cgroups)
{
	for (int round = 0; round < 5; round++) {
		CLEANUP(books_close) struct books books = books_open("a,b", 8);

		live(&books, false);
		look_back(&books, false);
	}
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, every_interval_and_every_merger_matches_the_model);
	tcase_add_test(tests, totals_outlast_the_intervals_that_made_them);
	tcase_add_test(tests, intervals_merge_across_blocks);
	tcase_add_test(tests, nothing_is_lost_past_the_limit_on_cgroups);
}
