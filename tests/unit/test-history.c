/* SPDX-License-Identifier: MIT */
#include "../support/books.h"
#include "../support/unit.h"

#define SNAPSHOT CLEANUP(snapshot_unref) struct snapshot *

static uint64_t history_bytes(const struct history *history)
{
	struct stats stats = { 0 };

	history_stats(history, &stats);
	ck_assert_str_eq(stats.items[1].name, "bytes");
	return stats.items[1].value;
}

/* As a busy second gives them: most of a CPU's time, and thousands of the rest. */
static void run_busily(struct books *books, unsigned cpu, uint64_t id)
{
	uint64_t ns = random_below(NS_PER_S);

	books_enter(books, cpu, id, ns,
		    (struct reading[]){ { ns, ns, ns },
					{ random_below(100000), ns, ns },
					{ random_below(100000), ns, ns },
					{ random_below(10000), ns, ns } });
}

START_TEST(ten_minutes_of_a_thousand_busy_cgroups_fit_in_the_default)
{
	CLEANUP(books_close) struct books books = books_open("a,b,c,d", 2000);
	char name[32];

	history_set_limits(books.history, &(struct history_limits){ 600 * NS_PER_S, 32 << 20, 0 });
	for (uint64_t id = 2; id < 1002; id++) {
		snprintf(name, sizeof(name), "unit-%d.service", (int)id);
		tree_add(books.tree, id, ROOT_ID, name);
	}
	for (int second = 0; second < 610; second++) {
		for (uint64_t id = 2; id < 1002; id++)
			run_busily(&books, id % 8, id);
		snapshot_unref(books_tick(&books));
	}
	ck_assert_uint_eq(history_oldest(books.history), 11);
	printf("%ju bytes\n", (uintmax_t)history_bytes(books.history));
}

START_TEST(removed_cgroups_count_against_the_memory_limit)
{
	CLEANUP(books_close) struct books books = books_open("a", 100);

	history_set_limits(books.history, &(struct history_limits){ 600 * NS_PER_S, 16 << 10, 0 });
	for (uint64_t id = 2; id < 200; id++) {
		tree_add(books.tree, id, ROOT_ID, "job");
		tree_remove(books.tree, id);
		snapshot_unref(books_tick(&books));
		ck_assert_uint_le(history_bytes(books.history), 16 << 10);
	}
	ck_assert_uint_gt(history_oldest(books.history), 150);
	history_set_limits(books.history, &(struct history_limits){ 0 });
	ck_assert_uint_eq(history_oldest(books.history), history_latest(books.history));
}

START_TEST(intervals_are_found_by_time_also_after_a_clock_step)
{
	CLEANUP(books_close) struct books books = books_open("a", 4);

	books.time_ns = 100 * NS_PER_S;
	for (int i = 0; i < 6; i++) {
		books.time_ns -= i == 3 ? 50 * NS_PER_S : 0;
		snapshot_unref(books_tick(&books));
	}
	ck_assert_uint_eq(history_find(books.history, 101 * NS_PER_S), 1);
	ck_assert_uint_eq(history_find(books.history, 101 * NS_PER_S + 1), 2);
	ck_assert_uint_eq(history_find(books.history, 55 * NS_PER_S), 5);
	ck_assert_uint_eq(history_find(books.history, 70 * NS_PER_S), 0);
	ck_assert_uint_eq(history_window(books.history, 6, 3 * NS_PER_S), 4);
	ck_assert_uint_eq(history_window(books.history, 6, 60 * NS_PER_S), 1);
}

START_TEST(events_that_stay_over_a_reload_keep_their_totals_and_their_past)
{
	CLEANUP(books_close) struct books books = books_open("goes,stays", 4);
	CLEANUP(event_set_unref) struct event_set *later = events_named("stays,comes");

	books_enter(&books, 0, ROOT_ID, 1, (struct reading[]){ { 1, 1, 1 }, { 20, 1, 1 } });
	snapshot_unref(books_tick(&books));
	ck_assert_int_eq(ledger_set_events(books.ledger, later), 0);
	books_run(&books, 0, ROOT_ID, 300);
	SNAPSHOT now = books_tick(&books);
	SNAPSHOT then = history_snapshot(books.history, 1, 1, NULL);
	SNAPSHOT both = history_snapshot(books.history, 1, 2, NULL);

	ck_assert_uint_eq(now->rows[0].total[0], 320);
	ck_assert_uint_eq(now->rows[0].total[1], 300);
	ck_assert_uint_eq(then->rows[0].total[0], 20);
	ck_assert(!snapshot_has_total(then, then->rows, 1));
	ck_assert_uint_eq(both->system.delta[0].value, 320);
	ck_assert_int_eq(both->states[1].status, EVENT_STARVED);
}

/* The path's total after a tick, or -1 if it has no series. */
static int64_t series_after_tick(struct books *books, const char *path)
{
	SNAPSHOT snapshot = books_tick(books);
	SNAPSHOT series = history_by_path(books->history, snapshot);
	const struct row *row = row_at(series, path);

	for (size_t i = 1; i < series->row_count; i++)
		ck_assert_int_lt(place_compare(series->rows[i - 1].place, series->rows[i].place),
				 0);
	return row ? (int64_t)row->total[0] : -1;
}

START_TEST(a_path_has_one_series_that_never_falls_and_ends_in_time)
{
	CLEANUP(books_close) struct books books = books_open("a", 9);

	tree_add(books.tree, 9, ROOT_ID, "unit.other");
	tree_add(books.tree, 2, ROOT_ID, "unit");
	tree_add(books.tree, 3, 2, "child");
	books_run(&books, 0, 3, 1);
	ck_assert_int_eq(series_after_tick(&books, "/unit"), 1);
	books_run(&books, 0, 2, 10);
	tree_remove(books.tree, 2);
	tree_add(books.tree, 4, ROOT_ID, "unit");
	books_run(&books, 0, 4, 100);
	ck_assert_int_eq(series_after_tick(&books, "/unit"), 111);
	tree_remove(books.tree, 4);
	ck_assert_int_eq(series_after_tick(&books, "/unit"), 111);
	ck_assert_int_eq(series_after_tick(&books, "/unit/child"), 1);
	tree_add(books.tree, 5, ROOT_ID, "unit");
	books_run(&books, 0, 5, 1000);
	tree_remove(books.tree, 5);
	for (uint64_t second = 0; second <= HISTORY_LINGER_NS / NS_PER_S; second++)
		ck_assert_int_eq(series_after_tick(&books, "/unit"), 1111);
	ck_assert_int_eq(series_after_tick(&books, "/unit"), -1);
	ck_assert_int_eq(series_after_tick(&books, "/"), 1111);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, ten_minutes_of_a_thousand_busy_cgroups_fit_in_the_default);
	tcase_add_test(tests, removed_cgroups_count_against_the_memory_limit);
	tcase_add_test(tests, intervals_are_found_by_time_also_after_a_clock_step);
	tcase_add_test(tests, events_that_stay_over_a_reload_keep_their_totals_and_their_past);
	tcase_add_test(tests, a_path_has_one_series_that_never_falls_and_ends_in_time);
}
