/* SPDX-License-Identifier: MIT */
/* What takes a minute, or tens of thousands of containers, to show in the daemon. */
#include "../../fixtures/unit.h"
#include "names/lookups.h"
#include "names/slow-paths.h"

static struct lookup_table table;
static char published[NAME_VALUE_MAX + 1];

static void publish(UNUSED void *userdata, UNUSED const char *id, const struct names *names)
{
	snprintf(published, sizeof(published), "%s", names->values[NAME_CONTAINER]);
}

static void start(void)
{
	table = (struct lookup_table){ .publish = publish };
}

static void stop(void)
{
	lookups_clear(&table);
}

/* These return the name that was published, or "". */
static const char *ask(unsigned id, uint32_t user, uint64_t now)
{
	char text[NAME_ID_SIZE];

	published[0] = '\0';
	snprintf(text, sizeof(text), "%064x", id);
	lookups_ask(&table, text, user, now);
	return published;
}

/* With no name, the file is gone. */
static const char *tell(unsigned id, const char *name, uint32_t owner, uint32_t rank, uint64_t now)
{
	struct name_report report = { .kind = name ? REPORT_FOUND : REPORT_GONE,
				      .owner = owner,
				      .rank = rank };

	published[0] = '\0';
	snprintf(report.record.id, NAME_ID_SIZE, "%064x", id);
	snprintf(report.record.values[NAME_CONTAINER], NAME_VALUE_MAX, "%s", name ?: "");
	lookups_take(&table, &report, now);
	return published;
}

START_TEST(the_more_trusted_file_wins_in_either_order)
{
	ask(1, 1000, 0);
	ck_assert_str_eq(tell(1, "neighbour's", 1001, 10, 0), "");
	ck_assert_str_eq(tell(1, "user's", 1000, 10, 0), "user's");
	ck_assert_str_eq(tell(1, "neighbour's", 1001, 10, 0), "");
	ck_assert_str_eq(tell(1, "log", OWNER_SYSTEM, 9, 0), "log");
	ck_assert_str_eq(tell(1, "spec", OWNER_SYSTEM, 1, 0), "spec");
	ck_assert_str_eq(tell(1, "log", OWNER_SYSTEM, 9, 0), "");
	ck_assert_str_eq(tell(1, "user's", 1000, 10, 0), "");
}

START_TEST(names_expire_only_after_their_last_file_has_gone)
{
	tell(1, "api", OWNER_SYSTEM, 1, 0);
	tell(1, "api", OWNER_SYSTEM, 9, 0);
	tell(1, NULL, 0, 0, 10);
	lookups_expire(&table, 20);
	tell(1, NULL, 0, 0, 30);
	lookups_expire(&table, 30);
	ck_assert_str_eq(ask(1, OWNER_SYSTEM, 30), "api");
	lookups_expire(&table, 31);
	ck_assert_uint_eq(table.count, 0);
}

START_TEST(what_a_new_reader_does_not_report_again_expires)
{
	tell(1, "stays", OWNER_SYSTEM, 1, 0);
	tell(2, "went", OWNER_SYSTEM, 1, 0);
	lookups_restart(&table, 10);
	tell(1, "stays", OWNER_SYSTEM, 1, 11);
	lookups_expire(&table, 20);
	ck_assert_str_eq(ask(1, OWNER_SYSTEM, 20), "stays");
	ck_assert_str_eq(ask(2, OWNER_SYSTEM, 20), "");
}

START_TEST(lookups_are_given_up_by_age_and_by_number)
{
	for (unsigned id = 0; id < NAME_WAITING_MAX + 5; id++)
		ask(id, OWNER_SYSTEM, 0);
	ck_assert_uint_eq(table.failures, 5);
	lookups_give_up(&table, NAME_WAIT_NS - 1);
	ck_assert_str_eq(tell(5, "in time", OWNER_SYSTEM, 1, NAME_WAIT_NS - 1), "in time");
	lookups_give_up(&table, NAME_WAIT_NS);
	ck_assert_uint_eq(table.failures, table.lookups - 1);
	ck_assert_uint_eq(table.waiting_count, 0);
	ck_assert_uint_eq(table.count, 1);
}

START_TEST(users_cannot_fill_the_table)
{
	for (unsigned id = 0; id < NAME_IDS_MAX; id++)
		tell(id, "junk", 1000, 10, 0);
	ck_assert_uint_eq(table.count, NAME_IDS_MAX / 2);
	tell(NAME_IDS_MAX, "api", OWNER_SYSTEM, 1, 0);
	ck_assert_str_eq(ask(NAME_IDS_MAX, OWNER_SYSTEM, 0), "api");
}

START_TEST(a_slow_path_is_left_out_for_longer_each_time)
{
	static struct slow_paths slow;
	uint64_t now = 0;

	for (uint64_t ban_ns = 30 * NS_PER_S; ban_ns < 200 * NS_PER_S; ban_ns *= 2) {
		ck_assert(slow_paths_enter(&slow, "/hung", now));
		slow_paths_take_over(&slow, now);
		ck_assert(slow_paths_enter(&slow, "/fine", now));
		now += ban_ns;
		ck_assert(!slow_paths_enter(&slow, "/hung", now - 1));
	}
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, start, stop);
	tcase_add_test(tests, the_more_trusted_file_wins_in_either_order);
	tcase_add_test(tests, names_expire_only_after_their_last_file_has_gone);
	tcase_add_test(tests, what_a_new_reader_does_not_report_again_expires);
	tcase_add_test(tests, lookups_are_given_up_by_age_and_by_number);
	tcase_add_test(tests, users_cannot_fill_the_table);
	tcase_add_test(tests, a_slow_path_is_left_out_for_longer_each_time);
}
