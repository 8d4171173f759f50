/* SPDX-License-Identifier: MIT */
/* What `cgperfctl run` decides: which events to ask for, and what its runs came to. */
#include <math.h>

#include "../../fixtures/unit.h"
#include "run/event-choice.h"
#include "run/outcome.h"

#define MS 1e6
#define WAITS "cpu-wait,cpu-throttled,io-wait"

static struct cgperf_status *running_daemon(void)
{
	static const char json[] =
		"{\"instance\": \"1\", \"events\": {"
		" \"cpu_clock\": {\"name\": \"cpu-clock\", \"status\": \"exact\"},"
		" \"taken\": {\"name\": \"cpu/event=1,name=taken/\", \"status\": \"exact\"},"
		" \"cycles_h\": {\"name\": \"cycles:H\", \"status\": \"exact\"}}}";
	struct cgperf_status *status;

	ck_assert_int_eq(cgperf_status_parse(json, strlen(json), &status, NULL), 0);
	return status;
}

static const struct {
	const char *typed, *served; /* the keys, or NULL if it takes a private daemon */
	const char *asked;
} choices[] = {
	{ NULL, " cpu_clock taken cycles_h", ",cpu-clock,cpu/event=1,name=taken/,cycles:H" },
	{ "taken CPU-Clock,", " taken cpu_clock", ",cpu/event=1,name=taken/,cpu-clock" },
	{ "cpu/event=1,name=taken/", " taken", ",cpu/event=1,name=taken/" },
	{ "cycles:H,user_time,cycles:H", " cycles_h", ",cycles:H" },
	{ "cycles:h", NULL, ",cycles:h" },
	{ "cpu/event=2,name=taken/", NULL, ",cpu/event=2,name=taken/" },
	{ "{cpu-clock}", NULL, ",{cpu-clock}" },
	{ "{a, b}:u,cpu_clock,a/name='/, }'/k", NULL, ",{a, b}:u,cpu-clock,a/name='/, }'/k" },
};

START_TEST(the_running_daemon_serves_only_the_very_events_that_were_typed)
{
	CLEANUP(cgperf_status_free) struct cgperf_status *status = running_daemon();
	struct run_events events = { 0 };
	auto_free char *asked = NULL;
	char keys[256] = "", *end = keys;
	int r = run_events_find(choices[_i].typed, status, &events, NULL);

	for (size_t i = 0; i < events.count; i++)
		end = stpcpy(stpcpy(end, " "), cgperf_event_key(events.items[i]));
	ck_assert_pstr_eq(r == 0 ? keys : NULL, choices[_i].served);
	ck_assert_int_eq(run_events_ask(choices[_i].typed, status, &asked), 0);
	ck_assert_pstr_eq(skip_prefix(asked, WAITS), choices[_i].asked);
}

static const struct {
	const char *behind;
	double wait_ms, elapsed_ms, user_ms, throttled_ms, unrecorded_ms;
	enum disturbance disturbance;
} verdicts[] = {
	{ "/hog", 20, 1000, 900, 0, 0, DISTURBED },
	{ "/hog", 19, 1000, 900, 0, 0, UNDISTURBED },
	{ "/hog", 20, 1000, 8000, 0, 0, UNDISTURBED },
	{ "/hog", 0.9, 2, 1, 0, 0, UNDISTURBED },
	{ "/hog", 10, 1000, 900, 10, 0, DISTURBED },
	{ "/hog", 10, 1000, 900, 0, 10, MAYBE_DISTURBED },
	{ "/hog", 10, 1000, 900, NAN, 0, MAYBE_DISTURBED },
	{ "unknown", 500, 1000, 500, 0, 0, DISTURBED },
	{ "itself", 500, 1000, 500, 0, 0, UNDISTURBED },
	{ "idle", 500, 1000, 500, 0, 0, UNDISTURBED },
};

START_TEST(only_time_lost_to_others_disturbs_a_run)
{
	CLEANUP(outcome_clear) struct outcome run = { 0 };

	run.ns[TIME_ELAPSED] = verdicts[_i].elapsed_ms * MS;
	run.ns[TIME_USER] = verdicts[_i].user_ms * MS;
	run.ns[TIME_THROTTLED] = verdicts[_i].throttled_ms * MS;
	run.ns[TIME_UNRECORDED] = verdicts[_i].unrecorded_ms * MS;
	run_holders_add(&run.holders, verdicts[_i].behind, "name", verdicts[_i].wait_ms * MS);
	ck_assert_int_eq(outcome_disturbance(&run), verdicts[_i].disturbance);
}

START_TEST(holders_past_the_limits_are_other_and_keep_their_time)
{
	struct run_holders holders = { 0 };
	const int count = 2 * HOLDERS_GATHERED_MAX;
	char path[16];

	for (int i = 1; i <= count; i++) {
		snprintf(path, sizeof(path), "/%d", i);
		ck_assert_int_eq(run_holders_add(&holders, path, path, i), 0);
	}
	ck_assert_uint_eq(holders.count, HOLDERS_GATHERED_MAX + 1);
	run_holders_add(&holders, "/1", "late name", count);
	ck_assert_int_eq(run_holders_finish(&holders), 0);
	ck_assert_uint_eq(holders.count, HOLDERS_KEPT_MAX + 1);
	ck_assert_str_eq(holders.items[0].behind, "other");
	ck_assert_str_eq(holders.items[1].name, "late name");
	ck_assert_double_eq(run_holders_sum(&holders), count * (count + 1.0) / 2 + count);
	run_holders_clear(&holders);
}

/* The second event is missing if `count` is odd. */
static void add_run(struct run_series *series, uint64_t count, bool interrupted)
{
	struct outcome run = { .cgroup = strdup("/run"), .interrupted = interrupted };

	run.total_count = 2;
	run.totals = calloc(run.total_count, sizeof(*run.totals));
	run.totals[0].count = run.totals[1].count = count;
	run.totals[1].missing = count % 2 ? strdup("starved") : NULL;
	run_holders_add(&run.holders, "/hog", "hog", (double)count);
	ck_assert(GROW(series->runs, series->capacity, series->count + 1));
	series->runs[series->count++] = run;
}

START_TEST(the_mean_leaves_out_an_interrupted_run_and_needs_every_other)
{
	struct run_series series = { 0 };

	add_run(&series, 10, false);
	add_run(&series, 13, false);
	add_run(&series, 16, false);
	add_run(&series, 2, true);
	ck_assert_int_eq(run_series_finish(&series), 0);
	ck_assert_double_eq(series.events[0].mean, 13);
	ck_assert_double_eq(series.events[0].spread, 3);
	ck_assert_double_eq_tol(series.mean.holders.items[0].ns, 13, 1e-9);
	ck_assert(isnan(series.events[1].mean) && isnan(series.events[1].spread));
	ck_assert_str_eq(series.mean.totals[1].missing, "starved");
	run_series_clear(&series);

	add_run(&series, 2, true);
	ck_assert_int_eq(run_series_finish(&series), 0);
	ck_assert(series.events[0].mean == 2 && isnan(series.events[0].spread));
	run_series_clear(&series);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_running_daemon_serves_only_the_very_events_that_were_typed,
			    0, ARRAY_SIZE(choices));
	tcase_add_loop_test(tests, only_time_lost_to_others_disturbs_a_run, 0,
			    ARRAY_SIZE(verdicts));
	tcase_add_test(tests, holders_past_the_limits_are_other_and_keep_their_time);
	tcase_add_test(tests, the_mean_leaves_out_an_interrupted_run_and_needs_every_other);
}
