/* SPDX-License-Identifier: MIT */
#include "../../fixtures/unit.h"
#include "common/duration.h"
#include "common/error.h"
#include "common/suggest.h"

static const struct {
	const char *text;
	int result;
	uint64_t ns;
} durations[] = {
	{ "200ms", 0, 200 * NS_PER_MS },
	{ " 200 MS ", 0, 200 * NS_PER_MS },
	{ "0.2s", 0, 200 * NS_PER_MS },
	{ "2", 0, 2 * NS_PER_S },
	{ "1h 30min", 0, 5400 * NS_PER_S },
	{ "", -EINVAL, 0 },
	{ "-1s", -EINVAL, 0 },
	{ "1h 30", -EINVAL, 0 },
	{ "1,5s", -EINVAL, 0 },
	{ "1 fortnight", -EINVAL, 0 },
	{ "999999999999d", -ERANGE, 0 },
	{ "99999999999999999999ns", -ERANGE, 0 },
};

START_TEST(durations_read_as_people_write_them)
{
	uint64_t ns = 0;

	ck_assert_int_eq(duration_parse(durations[_i].text, &ns), durations[_i].result);
	ck_assert_uint_eq(ns, durations[_i].ns);
}

START_TEST(a_written_duration_reads_back)
{
	char text[DURATION_TEXT_SIZE];

	ck_assert_str_eq(duration_format(600 * NS_PER_S, text), "10min");
	ck_assert_str_eq(duration_format(0, text), "0s");
	for (int i = 0; i < 1000; i++) {
		uint64_t ns = random_below(1000000) * (i % 2 ? NS_PER_S : 1000), back;

		ck_assert_int_eq(duration_parse(duration_format(ns, text), &back), 0);
		ck_assert_uint_eq(back, ns);
	}
}

START_TEST(the_nearest_name_is_suggested)
{
	struct suggestion suggestion = { .typed = "Intreval" };

	suggestion_offer(&suggestion, "internals");
	suggestion_offer(&suggestion, "interval");
	suggestion_offer(&suggestion, "events");
	ck_assert_str_eq(suggestion.nearest, "interval");
	ck_assert_uint_eq(suggestion.distance, 1);
}

START_TEST(an_error_is_printable_and_says_if_it_was_cut)
{
	struct error error;

	ck_assert_int_eq(error_set(&error, -EIO, "cause"), -EIO);
	error_prepend(&error, "file:%d: ", 3);
	ck_assert_str_eq(error.text, "file:3: cause");
	error_prepend(&error, "%2000s", "");
	ck_assert_str_eq(error.text + sizeof(error.text) - 4, "...");
	error_format(&error, "%1019s\u00e9\u00e9\u00e9", "");
	ck_assert_str_eq(error.text + 1018, " ...");
	error_format(&error, "%s", "\x1b[2J %1B");
	ck_assert_str_eq(error.text, "%1B[2J %1B");
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, durations_read_as_people_write_them, 0, ARRAY_SIZE(durations));
	tcase_add_test(tests, a_written_duration_reads_back);
	tcase_add_test(tests, the_nearest_name_is_suggested);
	tcase_add_test(tests, an_error_is_printable_and_says_if_it_was_cut);
}
