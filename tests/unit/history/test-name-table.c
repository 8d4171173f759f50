/* SPDX-License-Identifier: MIT */
/* Names in the history: who gets them, and for how long. */
#include "../../fixtures/replies.h"

static uint32_t add_container(void)
{
	uint32_t pod =
		sample_add(sample, sample_add(sample, SLOT_ROOT, "kubepods"), "pod" UID("1"));

	return sample_add(sample, pod, ID("a"));
}

static unsigned named_count(void)
{
	return HASH_COUNT(history_source(sample->history)->paths->names.by_id);
}

/* Blocks are so small that each interval starts one. */
static void pass_time(int seconds, unsigned kept)
{
	history_set_limits(sample->history,
			   &(struct history_limits){ kept * NS_PER_S, SIZE_MAX, 1000 });
	while (seconds-- > 0) {
		struct event_set *copy = event_set_new(SAMPLE_EVENTS);

		memcpy(copy->events, sample->events->events, SAMPLE_EVENTS * sizeof(struct event));
		SWAP(sample->open->events, copy);
		event_set_unref(copy);
		sample_tick(sample);
	}
}

START_TEST(late_names_reach_back_and_down)
{
	sample_add(sample, add_container(), "init.scope");
	sample_tick(sample);
	assert_lacks(encoded("/v1/snapshot"), "\"pod\"");
	name(UID("1"), "shop", "cart", NULL, NULL);
	sample_tick(sample);
	assert_has(encoded("/v1/snapshot?at=1700000001&cgroup=/**/init.scope"),
		   "\"namespace\":\"shop\",\"pod\":\"cart\",\"delta\"");
	name(ID("a"), "", "own", "a\"\n\xff%", "image");
	assert_has(encoded("/v1/snapshot?cgroup=/**/init.scope"),
		   "\"pod\":\"own\",\"container_name\":\"a\\\"%0A%FF%25\",\"image\":\"image\","
		   "\"namespace\":\"shop\",");
	assert_lacks(encoded("/v1/snapshot?depth=2"), "\"container_name\"");
	assert_has(encoded("/v1/snapshot?label=container_name=a%22%0A%FF%25"), "init.scope");
	assert_has(encoded("/v1/snapshot?label=container_name=a%22%250A%25FF%2525"), "init.scope");
}

START_TEST(a_rule_of_the_config_wins)
{
	ck_assert_int_eq(
		label_rules_define(sample->rules, "mine", "/kubepods pod=mine cut_off=x", NULL), 0);
	add_container();
	name(UID("1"), "shop", "cart", NULL, NULL);
	sample_tick(sample);
	assert_has(encoded("/v1/snapshot"),
		   "\"pod\":\"mine\",\"cut_off\":\"x\",\"namespace\":\"shop\",");
	json_decref(load(encoded("/v1/snapshot?depth=1&top=3")));
}

START_TEST(names_stay_for_as_long_as_their_cgroup_is_kept)
{
	uint32_t slot = add_container();

	name(ID("a"), NULL, NULL, "api", NULL);
	name(ID("b"), NULL, NULL, "never seen", NULL);
	pass_time(400, 1);
	ck_assert_uint_eq(named_count(), 1);
	sample_remove(sample, slot);
	pass_time(500, 500);
	assert_has(encoded("/v1/snapshot?window=1h"), "\"container_name\":\"api\"");
	pass_time(2, 500);
	ck_assert_uint_eq(named_count(), 0);
}

START_TEST(the_longest_unneeded_make_way)
{
	char id[16];

	add_container();
	name(ID("a"), NULL, NULL, "api", NULL);
	for (int i = 0; i < NAMED_IDS_MAX + 100; i++) {
		snprintf(id, sizeof(id), "%d", i);
		name(id, NULL, NULL, "other", NULL);
		if (i == 1000)
			sample_tick(sample);
	}
	ck_assert_uint_eq(named_count(), NAMED_IDS_MAX);
	history_set_label_rules(sample->history, sample->rules);
	assert_has(encoded("/v1/snapshot"), "\"container_name\":\"api\"");
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, late_names_reach_back_and_down);
	tcase_add_test(tests, a_rule_of_the_config_wins);
	tcase_add_test(tests, names_stay_for_as_long_as_their_cgroup_is_kept);
	tcase_add_test(tests, the_longest_unneeded_make_way);
}
