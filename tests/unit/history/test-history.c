/* SPDX-License-Identifier: MIT */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"

#include "config/config.h"

#define SNAPSHOT CLEANUP(snapshot_unref) struct snapshot *

static uint64_t history_bytes(const struct history *history)
{
	struct stats stats = { 0 };

	history_stats(history, &stats);
	ck_assert_str_eq(stats.items[1].name, "bytes");
	return stats.items[1].value;
}

/* As a busy second gives them: most of a CPU's time, and counts of the sizes that go with it. */
static void run_busily(struct books *books, unsigned cpu, uint64_t id)
{
	uint64_t ns = random_below(NS_PER_S);
	struct process_time process = { .pid = 4000000 + (uint32_t)id,
					.ppid = 4000000,
					.start_ns = 1000000 * NS_PER_S,
					.ns = ns };
	struct reading readings[EVENTS_MAX];

	for (size_t i = 0; i < books->events->count; i++) {
		const char *name = books->events->events[i].name;
		uint64_t most = strchr(name, '-') ? 100000 : 4 * ns;

		if (strstr(name, "-misses"))
			most = ns / 50;
		if (streq(name, "cpu-wait") || streq(name, "io-wait"))
			most = ns;
		if (streq(name, "cpu-throttled") || streq(name, "long-waits"))
			most = id % 10 ? 0 : streq(name, "long-waits") ? 100 : ns;

		readings[i] =
			(struct reading){ streq(name, "cpu-clock") ? ns : random_below(most + 1),
					  ns, ns };
	}
	books_enter(books, cpu, id, ns, readings);
	for (int holder = 0; holder < 4; holder++)
		ledger_blame(books->ledger, id, 2 + random_below(1000), random_below(ns / 20 + 1));
	snprintf(process.comm, sizeof(process.comm), "worker-%08d", (int)id);
	ledger_charge_process(books->ledger, id, 0, &process);
}

/* The default settings' events, with no braces. */
static char *default_events(void)
{
	char *names = strdup(setting_find("events")->initial), *end = names;

	for (const char *at = names; *at; at++)
		if (!strchr("{}", *at))
			*end++ = *at;
	*end = '\0';
	return names;
}

START_TEST(ten_minutes_of_a_thousand_busy_cgroups_fit_with_the_default_settings)
{
	CLEANUP(config_free) struct config *config = NULL;
	auto_free char *names = default_events();
	CLEANUP(books_close) struct books books = books_open(names, 2000);
	char name[32];

	ck_assert_int_eq(config_load(3, (char *[]){ "cgperfd", "--config", "/dev/null", NULL },
				     &config, NULL),
			 0);
	history_set_limits(books.history, &(struct history_limits){ config->history_ns,
								    config->history_bytes, 0 });
	ledger_keep_processes(books.ledger, config->process_history);
	for (uint64_t id = 2; id < 1002; id++) {
		snprintf(name, sizeof(name), "unit-%d.service", (int)id);
		tree_add(books.tree, id, ROOT_ID, name);
	}
	for (int second = 0; second < 700; second++) {
		for (uint64_t id = 2; id < 1002; id++)
			run_busily(&books, id % 8, id);
		snapshot_unref(books_tick(&books));
	}
	ck_assert_uint_eq(history_source(books.history)->oldest, 101);
	ck_assert_int_eq(history_state(books.history)->limit, HISTORY_LIMIT_AGE);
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
	ck_assert_uint_gt(history_source(books.history)->oldest, 150);
	ck_assert_int_eq(history_state(books.history)->limit, HISTORY_LIMIT_BYTES);
	history_set_limits(books.history, &(struct history_limits){ 0 });
	ck_assert_uint_eq(history_source(books.history)->oldest,
			  history_source(books.history)->latest);
}

START_TEST(intervals_are_found_by_time_also_after_a_clock_step)
{
	CLEANUP(books_close) struct books books = books_open("a", 4);

	books.time_ns = 100 * NS_PER_S;
	for (int i = 0; i < 6; i++) {
		books.time_ns -= i == 3 ? 50 * NS_PER_S : 0;
		snapshot_unref(books_tick(&books));
	}
	ck_assert_uint_eq(source_find_time(history_source(books.history), 101 * NS_PER_S), 1);
	ck_assert_uint_eq(source_find_time(history_source(books.history), 101 * NS_PER_S + 1), 2);
	ck_assert_uint_eq(source_find_time(history_source(books.history), 55 * NS_PER_S), 5);
	ck_assert_uint_eq(source_find_time(history_source(books.history), 70 * NS_PER_S), 0);
	ck_assert_uint_eq(source_find_window(history_source(books.history), 6, UINT64_MAX,
					     &(uint64_t){ 3 * NS_PER_S }),
			  4);
	ck_assert_uint_eq(source_find_window(history_source(books.history), 6, UINT64_MAX,
					     &(uint64_t){ 60 * NS_PER_S }),
			  1);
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
	SNAPSHOT then = snapshot_of(books.history, 1, 1, NULL);
	SNAPSHOT both = snapshot_of(books.history, 1, 2, NULL);

	ck_assert_uint_eq(now->rows[0].total[0], 320);
	ck_assert_uint_eq(now->rows[0].total[1], 300);
	ck_assert_uint_eq(then->rows[0].total[0], 20);
	ck_assert(!snapshot_has_total(then, then->rows, 1));
	ck_assert_uint_eq(both->system.delta[0].value, 320);
	ck_assert_int_eq(both->states[1].status, EVENT_UNCOUNTED);
}

static void reload(struct books *books, const char *names)
{
	CLEANUP(event_set_unref) struct event_set *events = events_named(names);

	ck_assert_int_eq(ledger_set_events(books->ledger, events), 0);
}

START_TEST(an_event_that_is_left_out_for_a_time_keeps_its_past_and_its_totals)
{
	CLEANUP(books_close) struct books books = books_open("back,stays", 4);

	tree_add(books.tree, 2, ROOT_ID, "gone");
	books_run(&books, 0, 2, 50000);
	tree_remove(books.tree, 2);
	snapshot_unref(books_tick(&books));
	reload(&books, "stays");
	books_run(&books, 0, ROOT_ID, 7);
	SNAPSHOT without = books_tick(&books);
	SNAPSHOT meanwhile = snapshot_of(books.history, 1, 1, NULL);

	ck_assert_uint_eq(without->events->count, 1);
	ck_assert_str_eq(meanwhile->events->events[1].name, "back");
	ck_assert_uint_eq(meanwhile->system.delta[1].value, 50000);

	reload(&books, "stays,back");
	books_run(&books, 0, ROOT_ID, 1);
	SNAPSHOT now = books_tick(&books), *series = series_of(books.history, now);
	SNAPSHOT first = snapshot_of(books.history, 1, 1, NULL);
	SNAPSHOT second = snapshot_of(books.history, 2, 2, NULL);
	SNAPSHOT all = snapshot_of(books.history, 1, 3, NULL);

	ck_assert_uint_eq(now->rows[0].total[1], 50001);
	ck_assert_uint_eq(row_at(series, "/gone")->total[1], 50000);
	ck_assert_int_eq(first->states[1].status, EVENT_EXACT);
	ck_assert_uint_eq(row_at(first, "/gone")->delta[1].value, 50000);
	ck_assert_int_eq(second->states[1].status, EVENT_UNCOUNTED);
	ck_assert(snapshot_has_total(second, second->rows, 1) && second->rows->total[1] == 50000);
	ck_assert_int_eq(all->states[1].status, EVENT_UNCOUNTED);
	ck_assert_uint_eq(all->system.delta[0].value, 50008);
}

START_TEST(a_key_that_goes_to_another_event_does_not_take_its_total)
{
	CLEANUP(books_close) struct books books = books_open("a-b", 4);

	books_run(&books, 0, ROOT_ID, 10);
	snapshot_unref(books_tick(&books));
	reload(&books, "a:b");
	books_run(&books, 0, ROOT_ID, 1);
	SNAPSHOT now = books_tick(&books);
	SNAPSHOT then = snapshot_of(books.history, 1, 1, NULL);

	ck_assert_uint_eq(now->system.total[0], 1);
	ck_assert(then->events->count == 1 && then->states[0].status == EVENT_UNCOUNTED);
}

START_TEST(the_longest_uncounted_column_is_forgotten_first)
{
	CLEANUP(books_close) struct books books = books_open("e0", 4);
	char name[32];

	for (size_t i = 0; i <= COLUMNS_MAX; i++) {
		snprintf(name, sizeof(name), "e%zu", i);
		reload(&books, name);
		books_run(&books, 0, ROOT_ID, 10);
		snapshot_unref(books_tick(&books));
	}
	reload(&books, "e0,e1");
	books_run(&books, 0, ROOT_ID, 1);
	SNAPSHOT now = books_tick(&books);
	SNAPSHOT all = snapshot_of(books.history, 1, now->heading.seq, NULL);

	ck_assert(now->system.total[0] == 1 && now->system.total[1] == 11);
	ck_assert(all->system.total[0] == 1 && all->system.total[1] == 11);
}

/* The path's total after a tick, or -1 if it has no series. */
static int64_t series_after_tick(struct books *books, const char *path)
{
	SNAPSHOT snapshot = books_tick(books);
	SNAPSHOT series = series_of(books->history, snapshot);
	const struct row *row = row_at(series, path);

	for (size_t i = 1; i < series->row_count; i++)
		ck_assert_int_lt(
			cgroup_path_compare(series->rows[i - 1].path, series->rows[i].path), 0);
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

START_TEST(a_path_whose_totals_are_forgotten_has_no_series_rather_than_one_of_0)
{
	CLEANUP(books_close) struct books books = books_open("a", 9);

	tree_add(books.tree, 2, ROOT_ID, "early");
	tree_add(books.tree, 3, ROOT_ID, "late");
	books_run(&books, 0, 2, 10);
	books_run(&books, 0, 3, 100);
	tree_remove(books.tree, 2);
	for (uint64_t second = 0; second < 2 * HISTORY_LINGER_NS / NS_PER_S; second++)
		snapshot_unref(books_tick(&books));
	tree_remove(books.tree, 3);
	SNAPSHOT latest = books_tick(&books);
	SNAPSHOT all = snapshot_of(books.history, 1, latest->heading.seq, NULL);
	SNAPSHOT merged = series_of(books.history, all);

	ck_assert_ptr_nonnull(row_at(all, "/early"));
	ck_assert_ptr_null(row_at(merged, "/early"));
	ck_assert_uint_eq(row_at(merged, "/late")->total[0], 100);

	history_shrink(books.history);
	SNAPSHOT shrunk = series_of(books.history, latest);

	ck_assert_uint_eq(shrunk->row_count, 1);
	ck_assert_uint_eq(shrunk->rows->total[0], 110);
}

START_TEST(a_rename_leaves_no_series_without_its_parent)
{
	CLEANUP(books_close) struct books books = books_open("a", 9);

	tree_add(books.tree, 2, ROOT_ID, "old");
	tree_add(books.tree, 3, 2, "child");
	tree_add(books.tree, 4, ROOT_ID, "older");
	books_run(&books, 0, 3, 1);
	books_run(&books, 0, 4, 10);
	tree_remove(books.tree, 3);
	tree_remove(books.tree, 4);
	ck_assert_int_eq(series_after_tick(&books, "/old/child"), 1);
	tree_add(books.tree, 2, ROOT_ID, "new");
	ck_assert_int_eq(series_after_tick(&books, "/old"), -1);
	ck_assert_int_eq(series_after_tick(&books, "/old/child"), -1);
	ck_assert_int_eq(series_after_tick(&books, "/new"), 1);
	ck_assert_int_eq(series_after_tick(&books, "/older"), 10);
}

static unsigned steps_to_merge(struct history *history)
{
	const struct block_source *source = history_source(history);
	struct replay replay = { .catalog.paths = source->paths };
	unsigned steps = 1;

	while (replay_step(&replay, source, 1, source->latest, &(int64_t){ NS_PER_MS }) == -EAGAIN)
		steps++;
	ck_assert_uint_eq(replay.catalog.heading.seq, source->latest);
	replay_release(&replay, BUDGET_UNLIMITED);
	return steps;
}

/* Each is a few bytes to read, but makes the reader visit every cgroup: 2 million visits in all. */
START_TEST(renames_and_reloads_are_read_in_steps)
{
	CLEANUP(books_close) struct books books = books_open("a", 5000);
	unsigned before;
	char name[32];

	for (uint64_t id = 2; id < 4002; id++) {
		snprintf(name, sizeof(name), "%d", (int)id);
		tree_add(books.tree, id, id == 3 ? 2 : ROOT_ID, name);
	}
	snapshot_unref(books_tick(&books));
	before = steps_to_merge(books.history);
	for (int i = 0; i < 500; i++) {
		if (_i)
			reload(&books, i % 2 ? "a" : "b");
		else
			tree_add(books.tree, 2, ROOT_ID, i % 2 ? "a" : "b");
		snapshot_unref(books_tick(&books));
	}
	ck_assert_uint_ge(steps_to_merge(books.history), before + 10);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, ten_minutes_of_a_thousand_busy_cgroups_fit_with_the_default_settings);
	tcase_add_test(tests, an_event_that_is_left_out_for_a_time_keeps_its_past_and_its_totals);
	tcase_add_test(tests, a_key_that_goes_to_another_event_does_not_take_its_total);
	tcase_add_test(tests, the_longest_uncounted_column_is_forgotten_first);
	tcase_add_test(tests, removed_cgroups_count_against_the_memory_limit);
	tcase_add_test(tests, intervals_are_found_by_time_also_after_a_clock_step);
	tcase_add_test(tests, events_that_stay_over_a_reload_keep_their_totals_and_their_past);
	tcase_add_test(tests, a_path_has_one_series_that_never_falls_and_ends_in_time);
	tcase_add_test(tests, a_path_whose_totals_are_forgotten_has_no_series_rather_than_one_of_0);
	tcase_add_test(tests, a_rename_leaves_no_series_without_its_parent);
	tcase_add_loop_test(tests, renames_and_reloads_are_read_in_steps, 0, 2);
}
