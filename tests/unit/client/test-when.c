/* SPDX-License-Identifier: MIT */
/* Times as people type them, also while the clocks change. */
#include "../../fixtures/unit.h"
#include "common/timestamp.h"
#include "options/when.h"
#include "output/format.h"

/* Rules, so that no zone files are needed. In 2026 Berlin changes on 29 March and 25 October. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define NEW_YORK "EST5EDT,M3.2.0,M11.1.0"
#define LORD_HOWE "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"
#define WINTER "2026-12-24T12:00:00+01:00"

static uint64_t ns_of(const char *rfc_3339)
{
	uint64_t ns = 0;

	ck_assert_msg(timestamp_parse(rfc_3339, &ns) == 0, "%s", rfc_3339);
	return ns;
}

static void set_zone(const char *zone)
{
	setenv("TZ", zone, 1);
	tzset();
}

static const struct {
	const char *typed, *present, *start, *meant, *remark;
} times[] = {
	{ "03:10", WINTER, NULL, "2026-12-24T02:10:00Z", "" },
	{ " 3:10 ", WINTER, NULL, "2026-12-24T02:10:00Z", "" },
	{ "12:00", WINTER, NULL, WINTER, "" },
	{ "12:00:00.001", WINTER, NULL, "2026-12-23T11:00:00.001Z", "" },
	{ "17:21:28", WINTER, NULL, "2026-12-23T16:21:28Z", "" },
	{ "23:59", "2027-01-01T00:00:30+01:00", NULL, "2026-12-31T22:59:00Z", "" },
	{ "2026-12-20", WINTER, NULL, "2026-12-19T23:00:00Z", "" },
	{ "2026-07-01 03:10", WINTER, NULL, "2026-07-01T01:10:00Z", "" },
	{ "2026-12-20T03:10:05", WINTER, NULL, "2026-12-20T02:10:05Z", "" },
	{ "2026-12-20 03:10:05.123", WINTER, NULL, "2026-12-20T02:10:05.123Z", "" },
	{ "2024-02-29 3pm", WINTER, NULL, "2024-02-29T14:00:00Z", "" },
	{ "yesterday 22:00", WINTER, NULL, "2026-12-23T21:00:00Z", "" },
	{ "10pm Yesterday", WINTER, NULL, "2026-12-23T21:00:00Z", "" },
	{ "yesterday", "2026-03-01T00:10:00+01:00", NULL, "2026-02-27T23:00:00Z", "" },
	{ "today 3:10", WINTER, NULL, "2026-12-24T02:10:00Z", "" },
	{ "3am", WINTER, NULL, "2026-12-24T02:00:00Z", "" },
	{ "3:10 PM", WINTER, NULL, "2026-12-23T14:10:00Z", "" },
	{ "12am", WINTER, NULL, "2026-12-23T23:00:00Z", "" },
	{ "12:30pm", WINTER, NULL, "2026-12-23T11:30:00Z", "" },
	{ "midnight", WINTER, NULL, "2026-12-23T23:00:00Z", "" },
	{ "yesterday noon", WINTER, NULL, "2026-12-23T11:00:00Z", "" },
	{ "03:10Z", WINTER, NULL, "2026-12-24T03:10:00Z", "" },
	{ "11:30 utc", WINTER, NULL, "2026-12-23T11:30:00Z", "" },
	{ "today UTC", "2026-12-24T00:30:00+01:00", NULL, "2026-12-23T00:00:00Z", "" },
	{ "2026-12-20T03:10:05-05:00", WINTER, NULL, "2026-12-20T08:10:05Z", "" },
	{ "2026-12-20 03:10 +0530", WINTER, NULL, "2026-12-19T21:40:00Z", "" },
	{ "1798195200.25", WINTER, NULL, "2026-12-25T10:40:00.25Z", "" },
	{ "@310", WINTER, NULL, "1970-01-01T00:05:10Z", "" },
	{ "0", WINTER, NULL, "1970-01-01T00:00:00Z", "" },
	{ "310", "1970-01-01T01:00:00Z", NULL, "1970-01-01T00:05:10Z", "" },
	{ "now", WINTER, NULL, WINTER, "" },
	{ "-2h", WINTER, NULL, "2026-12-24T09:00:00Z", "" },
	{ "1 hour 30 minutes ago", WINTER, NULL, "2026-12-24T09:30:00Z", "" },

	/* The end of a span. */
	{ "03:00", WINTER, "2026-12-20T22:00:00+01:00", "2026-12-21T02:00:00Z", "" },
	{ "23:00", WINTER, "2026-12-20T22:00:00+01:00", "2026-12-20T22:00:00Z", "" },
	{ "22:00", WINTER, "2026-12-20T22:00:00+01:00", "2026-12-21T21:00:00Z", "" },

	/* Forward. That day has 23 hours. */
	{ "2026-03-29 01:59:59", WINTER, NULL, "2026-03-29T00:59:59Z", "" },
	{ "2026-03-29 03:00", WINTER, NULL, "2026-03-29T01:00:00Z", "" },
	{ "2026-03-29 02:30 +01:00", WINTER, NULL, "2026-03-29T01:30:00Z", "" },
	{ "02:30", "2026-03-29T01:30:00+01:00", NULL, "2026-03-28T01:30:00Z", "" },
	{ "22:00", "2026-03-29T09:00:00+02:00", NULL, "2026-03-28T21:00:00Z", "" },
	{ "yesterday 12:00", "2026-03-30T00:30:00+02:00", NULL, "2026-03-29T10:00:00Z", "" },

	/* Back. That day has 25. */
	{ "2026-10-25 01:59:59", WINTER, NULL, "2026-10-24T23:59:59Z", "" },
	{ "2026-10-25 03:00", WINTER, NULL, "2026-10-25T02:00:00Z", "" },
	{ "2026-10-25 02:30 +0100", WINTER, NULL, "2026-10-25T01:30:00Z", "" },
	{ "yesterday 12:00", "2026-10-25T23:30:00+01:00", NULL, "2026-10-24T10:00:00Z", "" },
	{ "2026-10-25 02:30", WINTER, NULL, "2026-10-25T00:30:00Z",
	  "the first (+0200); for the other, write '2026-10-25 02:30:00 +0100'" },
	{ "02:30", "2026-10-25T09:00:00+01:00", NULL, "2026-10-25T01:30:00Z",
	  "the second (+0100); for the other, write '2026-10-25 02:30:00 +0200'" },
	{ "02:30", "2026-10-25T02:10:00+01:00", NULL, "2026-10-25T00:30:00Z", "the first" },
	{ "02:15", WINTER, "2026-10-25T02:45:00+02:00", "2026-10-25T01:15:00Z", "the second" },
};

START_TEST(a_time_means_what_its_writer_meant)
{
	struct when when, start = { .epoch_ns = times[_i].start ? ns_of(times[_i].start) : 0 };
	struct error error;

	set_zone(BERLIN);
	ck_assert_msg(when_parse(times[_i].typed, ns_of(times[_i].present),
				 times[_i].start ? &start : NULL, &when, &error) == 0,
		      "%s: %s", times[_i].typed, error.text);
	ck_assert_uint_eq(when.epoch_ns, ns_of(times[_i].meant));
	ck_assert_ptr_nonnull(strstr(when.remark.text, times[_i].remark));
	ck_assert(!*when.remark.text == !*times[_i].remark);
}

static const char *const sent[][2] = {
	{ "2026-12-25 11:40", "1798195200" },
	{ "2026-12-25 11:40:00.250", "1798195200.25" },
	{ "@0", "0" },
	{ "90 min ago", "-90min" },
	{ "now", "-0s" },
};

START_TEST(the_daemon_gets_epoch_seconds_or_a_time_ago)
{
	struct when when;

	set_zone(BERLIN);
	ck_assert_int_eq(when_parse(sent[_i][0], ns_of(WINTER), NULL, &when, NULL), 0);
	ck_assert_str_eq(when.text, sent[_i][1]);
}

static const char *const mistakes[][2] = {
	{ "2026-03-29 02:00", "does not exist here: the clocks went forward past it, from +0100" },
	{ "02:30", "2026-03-29 02:30:00 does not exist" },
	{ "1798195200250", "milliseconds" },
	{ "0310", "@0310" },
	{ "20261224", "2026-12-24" },
	{ "2h", "write -2h" },
	{ "2026-02-30", "no such date" },
	{ "24-12-2026 03:10", "YEAR-MONTH-DAY" },
	{ "1969-12-31", "from 1970" },
	{ "9999-01-01", "from 1970" },
	{ "@noon", "expected seconds" },
	{ "24.12.2026", "expected" },
	{ "24:00", "expected a time" },
	{ "03:75", "expected a time" },
	{ "03:1", "expected a time" },
	{ "03:10:61", "expected a time" },
	{ "13pm", "expected a time" },
	{ "15:10 am", "expected a time" },
	{ "03:10 04:10", "expected a time" },
	{ "03:10 +25:00", "expected a time" },
	{ "03:10 PST", "another zone" },
	{ "today yesterday", "expected a time" },
	{ "UTC", "expected a time" },
	{ " ", "expected a time" },
};

START_TEST(a_mistake_is_refused_with_its_cause)
{
	struct when when;
	struct error error;

	set_zone(BERLIN);
	ck_assert_int_eq(
		when_parse(mistakes[_i][0], ns_of("2026-03-29T09:00:00Z"), NULL, &when, &error),
		-EINVAL);
	ck_assert_msg(strstr(error.text, mistakes[_i][1]), "%s", error.text);
}

static const char *const changes[][2] = {
	{ BERLIN, "2026-03-29T01:00:00Z" },    { BERLIN, "2026-10-25T01:00:00Z" },
	{ NEW_YORK, "2026-03-08T07:00:00Z" },  { NEW_YORK, "2026-11-01T06:00:00Z" },
	{ LORD_HOWE, "2026-04-04T15:00:00Z" }, { LORD_HOWE, "2026-10-03T15:30:00Z" },
};

START_TEST(what_a_table_prints_around_a_change_reads_back)
{
	uint64_t first_ms = ns_of(changes[_i][1]) / NS_PER_MS - 7200000;
	char text[NUMBER_SIZE];
	struct when when;

	set_zone(changes[_i][0]);
	for (int i = 0; i < 500; i++) {
		uint64_t ms = first_ms + random_below(14400000);

		format_time((double)ms / 1000, NS_PER_MS, text);
		ck_assert_int_eq(when_parse(text, ns_of(WINTER), NULL, &when, NULL), 0);
		ck_assert_msg(when.epoch_ns == ms * NS_PER_MS && !*when.remark.text, "%s", text);
	}
}

START_TEST(a_length_is_in_the_largest_unit_that_it_fills)
{
	char text[NUMBER_SIZE];

	ck_assert_str_eq(format_length(59 * NS_PER_S, text), "59.0s");
	ck_assert_str_eq(format_length(60 * NS_PER_S - NS_PER_MS, text), "1.00min");
	ck_assert_str_eq(format_length(30 * NS_PER_S * S_PER_DAY, text), "30.0d");
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_time_means_what_its_writer_meant, 0, ARRAY_SIZE(times));
	tcase_add_loop_test(tests, the_daemon_gets_epoch_seconds_or_a_time_ago, 0,
			    ARRAY_SIZE(sent));
	tcase_add_loop_test(tests, a_mistake_is_refused_with_its_cause, 0, ARRAY_SIZE(mistakes));
	tcase_add_loop_test(tests, what_a_table_prints_around_a_change_reads_back, 0,
			    ARRAY_SIZE(changes));
	tcase_add_test(tests, a_length_is_in_the_largest_unit_that_it_fills);
}
