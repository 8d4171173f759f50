/* SPDX-License-Identifier: MIT */
/* Blame on its way from the ledger through the history. */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"

#define SNAPSHOT CLEANUP(snapshot_unref) struct snapshot *
#define CGROUPS 60

static struct books books;

static void set_up(void)
{
	books = books_open(CPU_WAIT_EVENT, CGROUPS);
}

static void tear_down(void)
{
	books_close_at(&books);
}

static void wait_behind(uint64_t waiter, uint64_t holder, uint64_t ns)
{
	books_run(&books, 0, waiter, ns);
	ledger_blame(books.ledger, waiter, holder, ns);
}

static struct snapshot *waits_of(uint64_t first, uint64_t last)
{
	struct replay replay = { .catalog = { .paths = history_source(books.history)->paths,
					      .sums_waits = true } };
	struct snapshot *snapshot = snapshot_of(books.history, first, last, &replay);

	replay_release(&replay, BUDGET_UNLIMITED);
	return snapshot;
}

static uint64_t blamed(const struct snapshot *snapshot, const char *waiter, const char *holder)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < snapshot->waits.count; i++) {
		const struct pair *pair = &snapshot->waits.pairs[i];

		if (streq(pair->waiter.path->text, waiter) &&
		    (!holder || streq(pair_holder_text(pair), holder)))
			ns += pair->ns;
	}
	return ns;
}

START_TEST(the_largest_pairs_are_kept_and_the_rest_is_other)
{
	static uint64_t waited[CGROUPS][CGROUPS];
	uint64_t smallest_kept = UINT64_MAX, largest_lost = 0, kept = 0;
	char paths[CGROUPS][16];

	for (uint64_t id = 2; id < CGROUPS; id++) {
		snprintf(paths[id], sizeof(paths[id]), "/%d", (int)id);
		tree_add(books.tree, id, ROOT_ID, paths[id] + 1);
	}
	for (uint64_t a = 2; a < CGROUPS; a++)
		for (uint64_t b = 2; b < CGROUPS; b++)
			wait_behind(a, b,
				    waited[a][b] = 1 + (random_u64() >> (30 + random_below(20))));
	snapshot_unref(books_tick(&books));
	SNAPSHOT snapshot = waits_of(1, 1);

	for (uint64_t a = 2; a < CGROUPS; a++) {
		ck_assert_uint_eq(blamed(snapshot, paths[a], NULL),
				  row_at(snapshot, paths[a])->self->value);
		for (uint64_t b = 2; b < CGROUPS; b++) {
			uint64_t ns = blamed(snapshot, paths[a], paths[b]);

			ck_assert(ns == 0 || ns == waited[a][b]);
			kept += ns > 0;
			smallest_kept = ns ? MIN(smallest_kept, ns) : smallest_kept;
			largest_lost = ns ? largest_lost : MAX(largest_lost, waited[a][b]);
		}
	}
	ck_assert_uint_eq(kept, INTERVAL_PAIRS_MAX);
	ck_assert_uint_le(largest_lost, smallest_kept + smallest_kept / 16);
}

START_TEST(a_holder_is_named_after_it_has_gone_and_a_path_joins_its_lives)
{
	tree_add(books.tree, 2, ROOT_ID, "victim");
	tree_add(books.tree, 3, ROOT_ID, "jobs");
	tree_add(books.tree, 4, 3, "\xff%");
	wait_behind(2, 4, 1);
	tree_remove(books.tree, 3);
	for (uint64_t ns = 10; ns <= 1000; ns *= 10) {
		snapshot_unref(books_tick(&books));
		wait_behind(2, 4, ns);
	}
	tree_remove(books.tree, 2);
	tree_add(books.tree, 5, ROOT_ID, "victim");
	wait_behind(5, 4, 10000);
	wait_behind(5, OWNER_IDLE, 7);
	wait_behind(5, 999, 8);
	snapshot_unref(books_tick(&books));
	SNAPSHOT all = waits_of(1, 4);
	SNAPSHOT last = waits_of(4, 4);

	ck_assert_uint_eq(blamed(all, "/victim", "/jobs/%FF%25"), 11111);
	ck_assert_uint_eq(blamed(last, "/victim", "/jobs/%FF%25"), 11000);
	ck_assert(blamed(last, "/victim", "idle") == 7 && blamed(last, "/victim", "unknown") == 8);
}

START_TEST(blame_never_exceeds_the_wait_that_was_charged)
{
	books_run(&books, 0, ROOT_ID, 5);
	ledger_blame(books.ledger, ROOT_ID, OWNER_IDLE, 9);
	snapshot_unref(books_tick(&books));
	SNAPSHOT snapshot = waits_of(1, 1);

	ck_assert_uint_eq(blamed(snapshot, "/", NULL), 5);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, the_largest_pairs_are_kept_and_the_rest_is_other);
	tcase_add_test(tests, a_holder_is_named_after_it_has_gone_and_a_path_joins_its_lives);
	tcase_add_test(tests, blame_never_exceeds_the_wait_that_was_charged);
}
