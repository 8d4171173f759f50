/* SPDX-License-Identifier: MIT */
/* A simulated CPU, with a software group and a hardware group, that knows who counted what. */
#include "../../fixtures/unit.h"
#include "engine/ring/slicer.h"

enum {
	SOFTWARE,
	HARDWARE,
	GROUPS
};
enum {
	A = 1,
	B,
	C,
	OWNERS
};

#define SAMPLE_WORDS 9
#define RING_WORDS 512

static struct {
	uint64_t switches, enabled_ns, running_ns, count;
} kernel[GROUPS];
static uint64_t ring[RING_WORDS], spare[RING_RECORD_WORDS_MAX], head, tail, lost_untold;
static uint64_t running = A, truth[OWNERS][GROUPS];
static bool on_pmu = true, hardware_first;

static struct reading charged[OWNERS][GROUPS], system_readings[GROUPS];

static void note_charge(UNUSED void *userdata, const struct charge *charge)
{
	for (size_t i = 0; i < GROUPS; i++)
		reading_add(&charged[charge->cgroup_id][i], &charge->readings[i]);
}

static struct group groups[GROUPS] = {
	{ .id = 10, .member_count = 1, .members = { { .id = 20, .event = SOFTWARE } } },
	{ .id = 11, .member_count = 1, .members = { { .id = 21, .event = HARDWARE } } },
};
static struct sample_totals totals;
static struct slicer slicer = {
	.event_count = GROUPS,
	.groups = groups,
	.group_count = GROUPS,
	.totals = &totals,
	.charge = note_charge,
};

/* Each cgroup counts at its own rate, so that a slice with the wrong owner shows. */
static void run_for(uint64_t ns)
{
	for (size_t i = 0; i < GROUPS; i++) {
		uint64_t counted_ns = i == SOFTWARE || on_pmu ? ns : 0;

		kernel[i].enabled_ns += ns;
		kernel[i].running_ns += counted_ns;
		kernel[i].count += counted_ns * running;
		truth[running][i] += counted_ns * running;
	}
}

static void read_group(size_t i, uint64_t words[SAMPLE_WORDS - 1])
{
	const uint64_t now[] = { 2,
				 kernel[i].enabled_ns,
				 kernel[i].running_ns,
				 kernel[i].switches,
				 10 + i,
				 kernel[i].count,
				 20 + i,
				 running };

	memcpy(words, now, sizeof(now));
}

static void put(uint32_t type, const uint64_t *words, size_t count)
{
	struct perf_event_header header = { .type = type, .size = (uint16_t)(8 + count * 8) };

	memcpy(&ring[head++ % RING_WORDS], &header, sizeof(header));
	for (size_t i = 0; i < count; i++)
		ring[head++ % RING_WORDS] = words[i];
}

static void sample(size_t i)
{
	uint64_t words[SAMPLE_WORDS - 1];

	if (i == HARDWARE && !on_pmu)
		return;
	kernel[i].switches++;
	if (head - tail + SAMPLE_WORDS + 3 > RING_WORDS) {
		lost_untold++;
		return;
	}
	if (lost_untold)
		put(PERF_RECORD_LOST, (uint64_t[]){ 10, lost_untold }, 2);
	lost_untold = 0;
	read_group(i, words);
	put(PERF_RECORD_SAMPLE, words, ARRAY_SIZE(words));
}

static void switch_to(uint64_t next)
{
	sample(hardware_first ? HARDWARE : SOFTWARE);
	sample(hardware_first ? SOFTWARE : HARDWARE);
	running = next;
}

static struct ring_cursor unread(void)
{
	return (struct ring_cursor){ ring, sizeof(ring), tail * 8, head * 8, spare };
}

/* True if the ring may have been full. */
static bool read_ring(void (*read)(struct slicer *slicer, struct ring_cursor *cursor))
{
	struct ring_cursor before = unread(), cursor = before;

	read(&slicer, &cursor);
	tail = cursor.position / 8;
	return slicer_note_fill(&slicer, &before, head * 8);
}

static void take(void)
{
	read_ring(slicer_take);
}

static void begin_cut(void)
{
	uint64_t words[SAMPLE_WORDS - 1];

	for (size_t i = 0; i < GROUPS; i++) {
		read_group(i, words);
		group_set_cut(&groups[i], group_reading_parse(words, ARRAY_SIZE(words) - 1));
	}
	slicer_begin_cut(&slicer, head * 8);
}

static void end_cut(uint64_t probed)
{
	struct reading readings[EVENTS_MAX];

	slicer_end_cut(&slicer, read_ring(slicer_look) ? OWNER_UNKNOWN : probed, readings);
	for (size_t i = 0; i < GROUPS; i++) {
		uint64_t parts = 0;

		reading_add(&system_readings[i], &readings[i]);
		for (size_t owner = 0; owner < OWNERS; owner++)
			parts += charged[owner][i].count;
		ck_assert_uint_eq(parts, system_readings[i].count);
	}
}

static void tick(void)
{
	take();
	begin_cut();
	end_cut(running);
}

static void assert_exact(size_t group)
{
	for (size_t owner = 0; owner < OWNERS; owner++)
		ck_assert_uint_eq(charged[owner][group].count, truth[owner][group]);
}

START_TEST(a_task_that_never_switches_is_charged_at_each_cut)
{
	for (int i = 0; i < 3; i++) {
		run_for(1000);
		tick();
		assert_exact(SOFTWARE);
		assert_exact(HARDWARE);
	}
}
END_TEST

START_TEST(the_first_switch_after_a_cut_names_its_owner_and_keeps_the_rest)
{
	run_for(100);
	begin_cut();
	run_for(30);
	switch_to(B);
	run_for(7);
	end_cut(B);
	ck_assert_uint_eq(charged[A][SOFTWARE].count, 100);
	ck_assert_uint_eq(slicer.cut_owner, A);
	ck_assert_uint_eq(totals.samples, 0);
	tick();
	assert_exact(SOFTWARE);
	assert_exact(HARDWARE);
	ck_assert_uint_eq(totals.samples, 2);
}
END_TEST

START_TEST(a_switch_in_the_middle_of_a_read_misleads_no_counter)
{
	run_for(100);
	begin_cut();
	switch_to(B);
	run_for(50);
	groups[SOFTWARE].members[0].count.cut = kernel[SOFTWARE].count;
	slicer_begin_cut(&slicer, head * 8);
	end_cut(B);
	assert_exact(SOFTWARE);
}
END_TEST

START_TEST(with_no_observer_the_slice_is_unattributed)
{
	run_for(100);
	begin_cut();
	end_cut(OWNER_UNKNOWN);
	run_for(20);
	switch_to(B);
	tick();
	ck_assert_uint_eq(charged[OWNER_UNKNOWN][SOFTWARE].count, 100);
	ck_assert_uint_eq(charged[A][SOFTWARE].count, 20);
}
END_TEST

START_TEST(a_multiplexed_slice_that_hides_switches_is_unattributed)
{
	hardware_first = _i;
	run_for(1000);
	on_pmu = false;
	switch_to(B);
	run_for(1);
	on_pmu = true;
	run_for(1000);
	switch_to(C);
	run_for(500);
	on_pmu = false;
	run_for(500);
	on_pmu = true;
	switch_to(A);
	tick();
	assert_exact(SOFTWARE);
	ck_assert_uint_eq(charged[OWNER_UNKNOWN][HARDWARE].count, 1000 * A + 1000 * B);
	ck_assert_mem_eq(&charged[C][HARDWARE], (&(struct reading){ 500 * C, 1000, 500 }),
			 sizeof(struct reading));
}
END_TEST

START_TEST(a_moment_of_another_cgroup_does_not_spoil_a_long_multiplexed_slice)
{
	run_for(500000);
	on_pmu = false;
	run_for(500000);
	switch_to(B);
	run_for(100);
	tick();
	assert_exact(HARDWARE);
	ck_assert_uint_eq(charged[A][HARDWARE].running_ns, 500000);
}
END_TEST

START_TEST(a_switch_that_is_neither_sampled_nor_lost_spoils_no_slice)
{
	for (int i = 0; i < 2; i++) {
		kernel[SOFTWARE].switches++;
		run_for(100);
		if (i == 0)
			switch_to(B);
	}
	tick();
	assert_exact(SOFTWARE);
	ck_assert_uint_eq(totals.unsampled, 2);
}
END_TEST

START_TEST(samples_from_before_a_member_joined_charge_it_nothing)
{
	run_for(100);
	switch_to(B);
	groups[HARDWARE].members[0].id = 99;
	take();
	ck_assert_uint_eq(charged[A][SOFTWARE].count, 100);
	ck_assert_uint_eq(charged[A][HARDWARE].count, 0);
}
END_TEST

enum {
	CALM,
	LOSSY,
	MULTIPLEXED,
	LOSSY_AND_MULTIPLEXED,
	WEATHERS
};

static void wander(int weather, uint64_t turns)
{
	for (; turns > 0; turns--) {
		/* Turns of one size, so that none is small enough to be overlooked. */
		run_for(1000 + random_below(100));
		if ((weather & MULTIPLEXED) && random_below(4) == 0)
			on_pmu = !on_pmu;
		run_for(1000);
		hardware_first = random_below(2);
		if (random_below(5) > 0)
			switch_to(A + (running + random_below(2)) % 3);
	}
}

START_TEST(nobody_is_charged_for_what_another_counted)
{
	for (int i = 0; i < 2000; i++) {
		wander(_i, random_below(_i & LOSSY ? 80 : 6));
		take();
		wander(_i, random_below(3));
		begin_cut();
		wander(_i, random_below(3));
		end_cut(running);
	}
	take();
	on_pmu = true;
	switch_to(running % 3 + 1);
	tick();

	for (size_t group = 0; group < GROUPS; group++) {
		bool exact = !(_i & LOSSY) && (group == SOFTWARE || !(_i & MULTIPLEXED));

		ck_assert_uint_eq(system_readings[group].count, kernel[group].count);
		ck_assert_int_eq(charged[OWNER_UNKNOWN][group].count == 0, exact);
		for (size_t owner = A; owner < OWNERS; owner++) {
			const struct reading *seen = &charged[owner][group];

			ck_assert_uint_gt(seen->count, truth[owner][group] / 4);
			ck_assert_uint_eq(seen->count, seen->running_ns * owner);
		}
	}
	ck_assert_uint_eq(totals.samples + totals.lost, totals.switches);
	ck_assert_uint_eq(totals.unsampled, 0);
	ck_assert_int_eq(totals.lost > 0, !!(_i & LOSSY));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_task_that_never_switches_is_charged_at_each_cut);
	tcase_add_test(tests, the_first_switch_after_a_cut_names_its_owner_and_keeps_the_rest);
	tcase_add_test(tests, a_switch_in_the_middle_of_a_read_misleads_no_counter);
	tcase_add_test(tests, with_no_observer_the_slice_is_unattributed);
	tcase_add_loop_test(tests, a_multiplexed_slice_that_hides_switches_is_unattributed, 0, 2);
	tcase_add_test(tests, a_moment_of_another_cgroup_does_not_spoil_a_long_multiplexed_slice);
	tcase_add_test(tests, a_switch_that_is_neither_sampled_nor_lost_spoils_no_slice);
	tcase_add_test(tests, samples_from_before_a_member_joined_charge_it_nothing);
	tcase_add_loop_test(tests, nobody_is_charged_for_what_another_counted, CALM, WEATHERS);
}
