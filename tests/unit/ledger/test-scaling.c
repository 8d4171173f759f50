/* SPDX-License-Identifier: MIT */
#include "../../fixtures/books.h"
#include "../../fixtures/unit.h"

#define SNAPSHOT CLEANUP(snapshot_unref) struct snapshot *

/* The estimates were worked out with unbounded integers. */
static const struct {
	struct reading reading;
	uint64_t estimate;
} large[] = {
	{ { (UINT64_C(1) << 53) + 1, 3000000000, 1000000000 }, UINT64_C(27021597764222979) },
	{ { (UINT64_C(1) << 53) - 1, 3600000000000, 3599999999999 }, UINT64_C(9007199254743493) },
	{ { UINT64_C(1) << 62, 3, 2 }, UINT64_C(6917529027641081856) },
	{ { UINT64_C(1) << 62, 4, 1 }, COUNT_MAX },
	{ { UINT64_MAX, 1000, 1000 }, COUNT_MAX },
};

START_TEST(large_counts_scale_exactly_and_never_wrap)
{
	CLEANUP(books_close) struct books books = books_open("cycles", 4);

	books_enter(&books, 0, ROOT_ID, large[_i].reading.enabled_ns, &large[_i].reading);
	SNAPSHOT snapshot = books_tick(&books);

	ck_assert_uint_eq(snapshot->system.delta[0].value, large[_i].estimate);
	ck_assert_uint_eq(snapshot->rows[0].total[0], large[_i].estimate);
}

START_TEST(a_counter_that_falls_has_counted_nothing)
{
	struct reading step = reading_since((struct reading){ 5, 20, 20 },
					    (struct reading){ UINT64_MAX - 1, 10, 10 });

	ck_assert_uint_eq(step.count, 0);
	ck_assert_uint_eq(step.enabled_ns, 10);
}

START_TEST(each_event_is_scaled_by_its_own_share_of_that_interval)
{
	CLEANUP(books_close) struct books books = books_open("a,b", 4);

	books_enter(&books, 0, ROOT_ID, 1000,
		    (struct reading[]){ { 100, 1000, 250 }, { 600, 1000, 750 } });
	SNAPSHOT first = books_tick(&books);
	books_enter(&books, 0, ROOT_ID, 1000,
		    (struct reading[]){ { 300, 1000, 750 }, { 200, 1000, 250 } });
	SNAPSHOT second = books_tick(&books);

	ck_assert_int_eq(first->states[0].status, EVENT_SCALED);
	ck_assert_double_eq(first->states[0].running, 0.25);
	ck_assert_double_eq(second->states[0].running, 0.75);
	ck_assert_uint_eq(first->system.delta[0].value, 400);
	ck_assert_uint_eq(first->system.delta[1].value, 800);
	ck_assert_uint_eq(second->system.delta[0].value, 400);
	ck_assert_uint_eq(second->system.delta[1].value, 800);
	ck_assert_uint_eq(second->system.delta[1].raw, 200);
}

START_TEST(each_cpu_is_scaled_by_its_own_times)
{
	CLEANUP(books_close) struct books books = books_open("a", 4);

	books_enter(&books, 0, ROOT_ID, 1000, &(struct reading){ 900, 1000, 100 });
	books_enter(&books, 1, ROOT_ID, 1000, &(struct reading){ 900, 1000, 900 });
	SNAPSHOT both = books_tick(&books);
	books_enter(&books, 0, ROOT_ID, 1000, &(struct reading){ 0, 1000, 0 });
	books_enter(&books, 1, ROOT_ID, 1000, &(struct reading){ 70, 1000, 1000 });
	SNAPSHOT one = books_tick(&books);

	ck_assert_uint_eq(both->system.delta[0].value, 9000 + 1000);
	ck_assert_uint_eq(one->system.delta[0].value, 140);
	ck_assert_double_eq(one->states[0].running, 0.5);
}

START_TEST(idle_starved_and_unsupported_are_three_things)
{
	CLEANUP(books_close) struct books books = books_open("counted,starved,missing", 4);

	strcpy(books.events->events[2].unsupported, "no PMU");
	tree_add(books.tree, 2, ROOT_ID, "idle");
	books_enter(&books, 0, ROOT_ID, NS_PER_S,
		    (struct reading[]){ { 5, NS_PER_S, NS_PER_S }, { 0, NS_PER_S, 0 }, { 0 } });
	SNAPSHOT snapshot = books_tick(&books);
	const struct row *row = row_at(snapshot, "/idle");

	ck_assert_int_eq(snapshot->states[0].status, EVENT_EXACT);
	ck_assert_int_eq(snapshot->states[1].status, EVENT_STARVED);
	ck_assert_str_eq(snapshot->states[2].reason, "no PMU");
	ck_assert_uint_eq(row->delta[0].value, 0);
	for (size_t i = 0; i < 3; i++) {
		ck_assert_int_eq(snapshot_has_count(snapshot, row, i, &row->delta[i]), i == 0);
		ck_assert_int_eq(snapshot_has_total(snapshot, row, i), i == 0);
	}
}

START_TEST(a_cgroup_that_ran_only_while_the_event_was_off_is_not_zero)
{
	CLEANUP(books_close) struct books books = books_open("a", 4);

	tree_add(books.tree, 2, ROOT_ID, "unlucky");
	books_enter(&books, 0, ROOT_ID, 1000, &(struct reading){ 10, 1000, 500 });
	books_enter(&books, 0, 2, 1000, &(struct reading){ 0, _i ? 1000 : 0, 0 });
	SNAPSHOT snapshot = books_tick(&books);
	const struct row *row = row_at(snapshot, "/unlucky");

	ck_assert(!snapshot_has_count(snapshot, row, 0, row->self));
	ck_assert(snapshot_has_count(snapshot, snapshot->rows, 0, snapshot->rows->delta));
}

/* The system counts 1,000 of each event in 1,000 ns. Only `b` is read at every switch. */
static void run_unread(struct books *books, uint64_t owner, struct reading seen)
{
	const struct reading whole = { 1000, 1000, 1000 };

	ledger_count(books->ledger, 1, whole, (struct reading[]){ whole, whole });
	ledger_charge(books->ledger,
		      &(struct charge){ .cpu = 1,
					.cgroup_id = owner,
					.time_ns = 1000,
					.readings = (struct reading[]){ seen, whole } });
	if (seen.count < whole.count)
		ledger_charge_unread(books->ledger, 1, (uint64_t[]){ whole.count - seen.count, 0 });
}

START_TEST(unread_counts_are_raw_only_and_leave_the_system_exact)
{
	CLEANUP(books_close) struct books books = books_open("a,b", 4);

	run_unread(&books, ROOT_ID, (struct reading){ 110, 1000, 100 });
	SNAPSHOT first = books_tick(&books);
	run_unread(&books, ROOT_ID, (struct reading){ 1000, 1000, 1000 });
	SNAPSHOT second = books_tick(&books);
	SNAPSHOT both = snapshot_of(books.history, 1, 2, NULL);

	ck_assert_int_eq(first->states[0].status, EVENT_SCALED);
	ck_assert_int_eq(first->states[1].status, EVENT_EXACT);
	ck_assert_double_eq(first->states[0].running, 0.1);
	ck_assert_uint_eq(first->system.delta[0].value, 1000);
	ck_assert_uint_eq(first->rows[0].delta[0].value, 1100);
	ck_assert_int_eq(second->states[0].status, EVENT_EXACT);
	ck_assert_uint_eq(second->unattributed.delta[0].raw, 0);
	ck_assert_int_eq(both->states[0].status, EVENT_SCALED);
	ck_assert_double_eq(both->states[0].running, 0.55);
	ck_assert_uint_eq(both->system.total[0], 2000);
	ck_assert_uint_eq(both->unattributed.delta[0].raw, 890);
	ck_assert_uint_eq(both->unattributed.delta[0].value, 0);
	ck_assert_uint_eq(both->unattributed.total[0], 0);
	ck_assert_uint_eq(history_state(books.history)->equation_failures, 0);
}

static const struct {
	uint64_t owner;
	struct reading seen;
	double running;
} partly_read[] = {
	{ OWNER_IDLE, { 1000, 1000, 250 }, 0.25 },   { OWNER_UNKNOWN, { 1000, 1000, 250 }, 0.25 },
	{ OWNER_UNKNOWN, { 250, 1000, 250 }, 0.25 }, /* its value equals its raw count */
	{ ROOT_ID, { 750, 1000, 1000 }, 0.75 },	     /* no times show it */
	{ OWNER_UNKNOWN, { 0, 1000, 0 }, 0 },
};

START_TEST(any_estimate_or_unread_count_makes_an_event_scaled)
{
	CLEANUP(books_close) struct books books = books_open("a,b", 4);

	run_unread(&books, partly_read[_i].owner, partly_read[_i].seen);
	SNAPSHOT snapshot = books_tick(&books);
	const struct row *row = &snapshot->unattributed;

	ck_assert_int_eq(snapshot->states[0].status, EVENT_SCALED);
	ck_assert_double_eq(snapshot->states[0].running, partly_read[_i].running);
	ck_assert_uint_eq(snapshot->system.delta[0].value, 1000);
	ck_assert_int_eq(snapshot_has_count(snapshot, row, 0, row->delta),
			 partly_read[_i].running > 0);
	ck_assert_uint_eq(history_state(books.history)->equation_failures, 0);
}

START_TEST(all_totals_begin_again_before_one_is_full)
{
	CLEANUP(books_close) struct books books = books_open("fast,slow", 4);
	const struct reading readings[] = { { COUNT_MAX / 20, 1, 1 }, { 1, 1, 1 } };
	struct replay replay = { .catalog.paths = history_source(books.history)->paths };

	for (uint64_t seq = 1; seq <= 45; seq++) {
		uint64_t summed = (seq - 1) % 19 + 1;

		books_enter(&books, 0, ROOT_ID, 1, readings);
		snapshot_unref(books_tick(&books));
		SNAPSHOT snapshot = snapshot_of(books.history, seq, seq, &replay);

		ck_assert_uint_eq(history_state(books.history)->restarts, (seq - 1) / 19);
		ck_assert_uint_eq(history_source(books.history)->oldest, seq + 1 - summed);
		ck_assert_uint_eq(snapshot->system.total[0], summed * readings[0].count);
		ck_assert_uint_eq(snapshot->rows[0].total[1], summed);
	}
	replay_release(&replay, BUDGET_UNLIMITED);
}

START_TEST(time_that_the_counters_missed_is_skew)
{
	CLEANUP(books_close) struct books books = books_open("a", 4);

	ledger_count(books.ledger, 0, (struct reading){ 750 * NS_PER_MS, NS_PER_S, NS_PER_S },
		     &(struct reading){ 0 });
	SNAPSHOT skewed = books_tick(&books);
	ledger_count(books.ledger, 0, (struct reading){ NS_PER_S - 900, NS_PER_S, NS_PER_S },
		     &(struct reading){ 0 });
	SNAPSHOT noise = books_tick(&books);

	ck_assert_double_eq(skewed->heading.skew, 0.25);
	ck_assert_double_eq(noise->heading.skew, 0);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, large_counts_scale_exactly_and_never_wrap, 0, ARRAY_SIZE(large));
	tcase_add_test(tests, a_counter_that_falls_has_counted_nothing);
	tcase_add_test(tests, each_event_is_scaled_by_its_own_share_of_that_interval);
	tcase_add_test(tests, each_cpu_is_scaled_by_its_own_times);
	tcase_add_test(tests, idle_starved_and_unsupported_are_three_things);
	tcase_add_loop_test(tests, a_cgroup_that_ran_only_while_the_event_was_off_is_not_zero, 0,
			    2);
	tcase_add_test(tests, unread_counts_are_raw_only_and_leave_the_system_exact);
	tcase_add_loop_test(tests, any_estimate_or_unread_count_makes_an_event_scaled, 0,
			    ARRAY_SIZE(partly_read));
	tcase_add_test(tests, all_totals_begin_again_before_one_is_full);
	tcase_add_test(tests, time_that_the_counters_missed_is_skew);
}
