/* SPDX-License-Identifier: MIT */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"

#define SNAPSHOT CLEANUP(snapshot_unref) struct snapshot *

static struct books books;

static void setup(void)
{
	books = books_open("calls", 4);
}

static void teardown(void)
{
	books_close_at(&books);
}

static void add(uint64_t id, uint64_t parent, const char *name)
{
	ck_assert_int_eq(tree_add(books.tree, id, parent, name), 0);
}

START_TEST(a_short_lived_cgroup_appears_once)
{
	add(2, ROOT_ID, "job");
	books_run(&books, 0, 2, 7);
	tree_remove(books.tree, 2);
	SNAPSHOT first = books_tick(&books);
	SNAPSHOT second = books_tick(&books);

	ck_assert(row_at(first, "/job")->removed);
	ck_assert_uint_eq(row_at(first, "/job")->total[0], 7);
	ck_assert_ptr_null(row_at(second, "/job"));
	ck_assert_uint_eq(row_at(second, "/")->total[0], 7);
}

START_TEST(a_cgroup_stays_until_its_last_slice_can_have_been_charged)
{
	add(2, ROOT_ID, "parent");
	add(3, 2, "held");
	add(4, ROOT_ID, "late");
	tree_remove(books.tree, 2);
	tree_cut(books.tree);
	tree_hold(books.tree, 3);
	tree_remove(books.tree, 4);
	SNAPSHOT first = books_publish(&books);
	books_run(&books, 0, 3, 5);
	SNAPSHOT second = books_tick(&books);

	for (size_t i = 1; i < 4; i++)
		ck_assert(!first->rows[i].removed && second->rows[i].removed);
	ck_assert_uint_eq(row_at(second, "/parent/held")->self[0].value, 5);
}

START_TEST(a_charge_after_the_last_row_goes_to_the_parent)
{
	add(2, ROOT_ID, "parent");
	add(3, 2, "gone");
	tree_remove(books.tree, 3);
	snapshot_unref(books_tick(&books));
	books_run(&books, 0, 3, 5);
	SNAPSHOT snapshot = books_tick(&books);

	ck_assert_uint_eq(row_at(snapshot, "/parent")->self[0].value, 5);
}

START_TEST(a_cgroup_whose_birth_was_missed_goes_to_its_parent)
{
	const struct reading reading = { 9, 1, 1 };

	add(2, ROOT_ID, "parent");
	ledger_charge(books.ledger, &(struct charge){ .cgroup_id = 77,
						      .parent_id = 2,
						      .time_ns = 1,
						      .readings = &reading });
	SNAPSHOT snapshot = books_tick(&books);

	ck_assert_uint_eq(row_at(snapshot, "/parent")->self[0].value, 9);
	/* The system was told of no such count, and the history must notice. */
	ck_assert_uint_eq(history_state(books.history)->equation_failures, 1);
}

START_TEST(past_the_limit_an_ancestor_is_charged_until_there_is_room)
{
	add(2, ROOT_ID, "a");
	add(3, ROOT_ID, "b");
	add(4, ROOT_ID, "c");
	add(5, 2, "x");
	add(6, 5, "y");
	books_run(&books, 0, 6, 3);
	tree_remove(books.tree, 4);
	SNAPSHOT full = books_tick(&books);
	books_run(&books, 0, 6, 4);
	SNAPSHOT eased = books_tick(&books);

	ck_assert_uint_eq(row_at(full, "/a")->folded, 2);
	ck_assert_uint_eq(row_at(full, "/a")->self[0].value, 3);
	ck_assert_uint_eq(row_at(eased, "/a")->folded, 0);
	ck_assert_uint_eq(row_at(eased, "/a/x")->folded, 1);
	ck_assert_uint_eq(row_at(eased, "/a/x")->self[0].value, 4);
	ck_assert_uint_eq(row_at(eased, "/a")->total[0], 7);
}

START_TEST(a_scan_keeps_the_shallowest_and_removes_the_unseen)
{
	add(9, ROOT_ID, "vanished");
	tree_scan_begin(books.tree);
	add(2, ROOT_ID, "a");
	add(3, 2, "deep");
	add(4, ROOT_ID, "b");
	tree_scan_end(books.tree, true);
	SNAPSHOT snapshot = books_tick(&books);

	ck_assert(row_at(snapshot, "/vanished")->removed);
	ck_assert_ptr_nonnull(row_at(snapshot, "/b"));
	ck_assert_ptr_null(row_at(snapshot, "/a/deep"));
}

START_TEST(a_path_past_the_limit_is_folded)
{
	auto_free char *name = calloc(1, TREE_PATH_MAX);

	add(2, ROOT_ID, memset(name, 'x', TREE_PATH_MAX - 1));
	add(3, 2, "y");
	SNAPSHOT snapshot = books_tick(&books);

	ck_assert_uint_eq(snapshot->row_count, 2);
	ck_assert_uint_eq(snapshot->rows[1].path->length, TREE_PATH_MAX);
	ck_assert_uint_eq(snapshot->rows[1].folded, 1);
}

START_TEST(of_two_with_one_name_the_older_is_gone)
{
	add(_i ? 2 : 3, ROOT_ID, "unit");
	add(_i ? 3 : 2, ROOT_ID, "unit");
	SNAPSHOT snapshot = books_tick(&books);

	ck_assert_uint_eq(snapshot->row_count, 3);
	for (size_t i = 1; i < 3; i++)
		ck_assert_int_eq(snapshot->rows[i].removed, snapshot->rows[i].id == 2);
}

START_TEST(a_renamed_cgroup_takes_its_subtree_and_totals_along)
{
	add(2, ROOT_ID, "old");
	add(3, 2, "\xff");
	add(4, 2, "gone");
	books_run(&books, 0, 3, 5);
	tree_remove(books.tree, 4);
	snapshot_unref(books_tick(&books));
	add(2, ROOT_ID, "new");
	SNAPSHOT snapshot = books_tick(&books);
	SNAPSHOT both = snapshot_of(books.history, 1, 2, NULL);

	ck_assert_ptr_null(row_at(snapshot, "/old"));
	ck_assert_uint_eq(row_at(snapshot, "/new/%FF")->total[0], 5);
	ck_assert(row_at(both, "/new/gone")->removed);
}

START_TEST(a_cgroup_outside_the_tree_is_not_noted)
{
	ck_assert_int_eq(tree_add(books.tree, 5, 4, "elsewhere"), -ENOENT);
	ck_assert(!tree_wants_scan(books.tree));
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, setup, teardown);
	tcase_add_test(tests, a_short_lived_cgroup_appears_once);
	tcase_add_test(tests, a_cgroup_stays_until_its_last_slice_can_have_been_charged);
	tcase_add_test(tests, a_charge_after_the_last_row_goes_to_the_parent);
	tcase_add_test(tests, a_cgroup_whose_birth_was_missed_goes_to_its_parent);
	tcase_add_test(tests, past_the_limit_an_ancestor_is_charged_until_there_is_room);
	tcase_add_test(tests, a_scan_keeps_the_shallowest_and_removes_the_unseen);
	tcase_add_test(tests, a_path_past_the_limit_is_folded);
	tcase_add_loop_test(tests, of_two_with_one_name_the_older_is_gone, 0, 2);
	tcase_add_test(tests, a_renamed_cgroup_takes_its_subtree_and_totals_along);
	tcase_add_test(tests, a_cgroup_outside_the_tree_is_not_noted);
}
