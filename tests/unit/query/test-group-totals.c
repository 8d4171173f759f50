/* SPDX-License-Identifier: MIT */
/* The counters of groups in /metrics: they never fall, and their increases are the root's. */
#include "../../fixtures/replies.h"

#define SERIES "\ncgperf_group_page_faults_total"
#define PODS 12

/* A scraper's memory: the value of each series, by its labels. */
static json_t *series_in(const char *body)
{
	json_t *series = json_object();

	while ((body = strstr(body, SERIES))) {
		const char *labels = body + strlen(SERIES);

		body = strchr(labels, ' ');
		json_object_setn_new(series, labels, (size_t)(body - labels),
				     json_integer(strtoll(body, NULL, 10)));
	}
	return series;
}

/* Takes the new series in place of the last, and returns the sum of their increases. */
static uint64_t scrape(json_t **last, const char *target)
{
	json_t *series = series_in(encoded(target)), *value;
	const char *labels;
	json_int_t sum = 0;

	json_object_foreach(series, labels, value) {
		json_int_t increase = json_integer_value(value) -
				      json_integer_value(json_object_get(*last, labels));

		ck_assert_msg(increase >= 0, "%s fell", labels);
		sum += increase;
	}
	json_decref(*last);
	*last = series;
	return (uint64_t)sum;
}

/* Pods come, are named late or never, run and go. One lasts, so that each series does. */
START_TEST(totals_never_fall_and_add_up_to_the_roots)
{
	uint32_t top = sample_add(sample, SLOT_ROOT, "kubepods"), slots[PODS] = { 0 };
	json_auto_t *last = NULL;
	uint64_t counted = 0, scraped = 0;
	char uids[PODS][40];

	history_set_limits(sample->history,
			   &(struct history_limits){ 0, SIZE_MAX, (size_t)_i * 4 });
	for (int tick = 0; tick < 600; tick++) {
		size_t i = tick < 2 ? (size_t)tick : 2 + random_below(PODS - 2);

		if (!slots[i]) {
			snprintf(uids[i], sizeof(uids[i]), "pod%032x", tick);
			slots[i] = sample_add(sample, top, uids[i]);
		}
		if (tick < 2 || random_below(2))
			name(uids[i] + 3, (tick < 2 ? i : random_below(2)) ? "shop" : "bank", NULL,
			     NULL, NULL);
		for (size_t pod = 0; pod < PODS; pod++) {
			uint64_t faults = slots[pod] ? random_below(1000) : 0;

			if (faults)
				sample_run(sample, slots[pod], 0, 1000, faults);
			counted += faults;
		}
		if (tick >= 2 && random_below(3) == 0) {
			sample_remove(sample, slots[i]);
			slots[i] = 0;
		}
		sample_tick(sample);
		if (random_below(5))
			continue;
		scraped += scrape(&last, "/metrics?group_by=namespace");
		ck_assert_uint_eq(scraped, counted);
	}
	ck_assert_uint_eq(json_object_size(last), 3);
}

START_TEST(a_series_goes_on_through_a_restart_and_ends_later)
{
	uint32_t slot = sample_add(sample, SLOT_ROOT, "a.service");
	const char *body;

	sample_run(sample, SLOT_ROOT, 0, 1000, 1);
	sample_run(sample, slot, 0, 1500, 30);
	sample_remove(sample, slot);
	sample_tick(sample);
	sample_tick(sample);
	body = encoded("/metrics?group_by=unit,pod");
	assert_has(body, SERIES " 1" SERIES "{unit=\"a.service\"} 30\n");
	assert_has(body, "\ncgperf_group_cpu_clock_seconds_total{unit=\"a.service\"} 0.0000015");
	assert_lacks(body, "cgperf_cgroup_");
	assert_lacks(body, "cgperf_group_energy");

	slot = sample_add(sample, SLOT_ROOT, "a.service");
	sample_run(sample, slot, 0, 1000, 12);
	sample_remove(sample, slot);
	sample_tick(sample);
	assert_has(encoded("/metrics?group_by=unit,pod&top=1"),
		   "counter" SERIES "{unit=\"a.service\"} 42\n#");
	for (int tick = 0; tick < 310; tick++)
		sample_tick(sample);
	assert_has(encoded("/metrics?group_by=unit,pod"), "counter" SERIES " 1\n#");
}

START_TEST(queries_in_use_keep_their_totals_whatever_else_is_asked)
{
	char target[64];

	sample_tick(sample);
	for (int i = 0; i < 3 * TALLIES_MAX; i++) {
		snprintf(target, sizeof(target), "/metrics?group_by=unit&depth=%d", i);
		encoded(target);
		if (i % 3 == 2)
			encoded(target);
	}
	ck_assert_uint_eq(sample->tallies->count, TALLIES_MAX);
	assert_has(refusal("/metrics?group_by=pod", -EBUSY), "kept for 64 other queries");
	encoded("/metrics?group_by=unit&depth=2&events=cpu_clock");
	sample->open->time_ns += TALLY_KEPT_NS;
	sample_tick(sample);
	encoded("/metrics?group_by=pod");
	ck_assert_uint_eq(sample->tallies->count, 1);
}

/* A scrape is overtaken after `steps` steps. Returns false if it had ended by then. */
static bool overtake(unsigned steps, uint32_t slot)
{
	static const char target[] = "/metrics?group_by=pod&events=page_faults";
	const struct answer_context context = { history_source(sample->history),
						sample->events,
						sample->metrics,
						{ "", "", "", NS_PER_S },
						.tallies = sample->tallies };
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(answer_free) struct answer *answer = NULL;
	json_auto_t *overtaker = NULL, *overtaken = NULL;
	char pod[16];
	int r;

	sample_run(sample, slot, 0, 1000, 5);
	sample_tick(sample);
	ck_assert_int_eq(query_parse(target, &query, NULL), 0);
	answer = answer_new(&context, query, 0);
	while ((r = answer_step(answer, &text, NULL)) != ANSWER_PIECE) {
		ck_assert_int_gt(r, 0);
		if (--steps > 0)
			continue;
		snprintf(pod, sizeof(pod), "%u", (unsigned)context.source->latest);
		name(UID("1"), pod, "same", NULL, NULL);
		sample_run(sample, slot, 0, 1000, 7);
		sample_tick(sample);
		scrape(&overtaker, target);
		steps = UINT_MAX;
	}
	overtaken = series_in(written());
	scrape(&overtaken, target);
	if (overtaker)
		ck_assert_uint_eq(scrape(&overtaker, target), 0);
	return overtaker;
}

START_TEST(scrapes_at_one_time_count_nothing_twice)
{
	uint32_t top = sample_add(sample, SLOT_ROOT, "kubepods");
	uint32_t slot = sample_add(sample, top, "pod" UID("1"));
	json_auto_t *last = NULL;
	unsigned steps = 1;
	char other[16];

	for (int i = 0; i < 10000; i++) {
		snprintf(other, sizeof(other), "%05d", i);
		sample_add(sample, top, other);
	}
	while (overtake(steps + 1, slot))
		steps++;
	ck_assert_uint_gt(steps, 5);
	ck_assert_uint_eq(scrape(&last, "/metrics?group_by=pod"), 12 * steps - 7);
}

void add_tests(TCase *tests)
{
	tcase_set_timeout(tests, 60);
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, totals_never_fall_and_add_up_to_the_roots, 0, 4);
	tcase_add_test(tests, a_series_goes_on_through_a_restart_and_ends_later);
	tcase_add_test(tests, queries_in_use_keep_their_totals_whatever_else_is_asked);
	tcase_add_test(tests, scrapes_at_one_time_count_nothing_twice);
}
