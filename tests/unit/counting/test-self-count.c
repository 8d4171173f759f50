/* SPDX-License-Identifier: MIT */
#include "../../fixtures/unit.h"
#include "engine/native/self-count.h"

static struct self_count parent, child;

static void enter(struct self_count *self, struct self_count *above, struct reading reading)
{
	self->fetched = reading;
	self_count_enter(self, above);
}

static void assert_reading(struct reading reading, uint64_t count, uint64_t enabled_ns,
			   uint64_t running_ns)
{
	ck_assert_uint_eq(reading.count, count);
	ck_assert_uint_eq(reading.enabled_ns, enabled_ns);
	ck_assert_uint_eq(reading.running_ns, running_ns);
}

START_TEST(a_child_that_runs_between_the_reads_is_counted_once)
{
	uint64_t own = 0, below = 0, own_charged = 0, below_charged = 0;

	for (uint64_t ns = 1; ns <= 1000; ns++) {
		own += _i * random_below(20);
		below += random_below(100);
		enter(&parent, NULL, (struct reading){ own + below, ns, ns });
		below += ns < 1000 ? random_below(100) : 0;
		enter(&child, &parent, (struct reading){ below, ns, ns });
		own_charged += self_count_settle(&parent, 1).count;
		below_charged += self_count_settle(&child, 1).count;
		ck_assert_uint_le(own_charged, own);
	}
	ck_assert_uint_eq(own_charged, own);
	ck_assert_uint_eq(below_charged, below);
}
END_TEST

START_TEST(counters_that_are_multiplexed_apart_are_subtracted_as_estimates)
{
	enter(&parent, NULL, (struct reading){ 250, 1000, 250 });
	enter(&child, &parent, (struct reading){ 450, 600, 450 });
	assert_reading(self_count_settle(&parent, 400), 100, 400, 100);
	assert_reading(self_count_settle(&child, 600), 450, 600, 450);
}
END_TEST

START_TEST(a_parent_is_not_charged_for_a_child_that_was_not_measured)
{
	enter(&parent, NULL, (struct reading){ 2000, 1000, 1000 });
	enter(&child, &parent, (struct reading){ 0, 600, 0 });
	assert_reading(self_count_settle(&parent, 400), 800, 400, 400);
	assert_reading(self_count_settle(&child, 600), 0, 600, 0);
}
END_TEST

/* The first was seen on a PMU that counts once a nanosecond. */
START_TEST(a_sliver_of_a_turn_is_not_scaled_up)
{
	static const struct {
		struct reading reading;
		bool is_measured;
	} cases[] = {
		{ { 6824, 47880624, 25088 }, false },
		{ { 1999999, 1000000000, 1999999 }, false },
		{ { 2000000, 1000000000, 2000000 }, true },
		{ { 10000, 160000, 10000 }, true },
	};
	struct reading reading = cases[_i].reading;
	uint64_t ns = reading.enabled_ns, counted = cases[_i].is_measured ? reading.count : 0;

	enter(&parent, NULL, (struct reading){ 2 * ns, 2 * ns, 2 * ns });
	enter(&child, &parent, reading);
	assert_reading(self_count_settle(&parent, ns), ns, ns, ns);
	assert_reading(self_count_settle(&child, ns), counted, ns, counted);
}
END_TEST

START_TEST(a_parent_that_was_not_measured_owes_nothing_later)
{
	enter(&parent, NULL, (struct reading){ 0, 1000, 0 });
	enter(&child, &parent, (struct reading){ 600, 600, 600 });
	assert_reading(self_count_settle(&parent, 400), 0, 400, 0);
	enter(&parent, NULL, (struct reading){ 50, 1100, 100 });
	assert_reading(self_count_settle(&parent, 100), 50, 100, 100);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_child_that_runs_between_the_reads_is_counted_once, 0, 2);
	tcase_add_test(tests, counters_that_are_multiplexed_apart_are_subtracted_as_estimates);
	tcase_add_test(tests, a_parent_is_not_charged_for_a_child_that_was_not_measured);
	tcase_add_loop_test(tests, a_sliver_of_a_turn_is_not_scaled_up, 0, 4);
	tcase_add_test(tests, a_parent_that_was_not_measured_owes_nothing_later);
}
