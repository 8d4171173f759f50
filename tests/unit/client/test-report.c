/* SPDX-License-Identifier: MIT */
/* The report's axes, and how it finds the times of trouble. */
#include "../../fixtures/unit.h"
#include "report/axis.h"
#include "report/spells.h"

#define HOUR_S 3600
#define CLOCKS_GO_BACK 1792890000 /* 2026-10-25 01:00 UTC */
#define CLOCKS_GO_ON 1774746000	  /* 2026-03-29 01:00 UTC */

static const struct {
	double start, end;
	const char *labels;
} axes[] = {
	{ CLOCKS_GO_BACK - 3 * HOUR_S, CLOCKS_GO_BACK + 2 * HOUR_S,
	  "Oct 25,01:00,02:00,02:00,03:00,04:00," },
	{ CLOCKS_GO_ON - 2 * HOUR_S, CLOCKS_GO_ON + 3 * HOUR_S,
	  "Mar 29,01:00,03:00,04:00,05:00,06:00," },
	{ CLOCKS_GO_ON - 72 * HOUR_S, CLOCKS_GO_ON + 48 * HOUR_S,
	  "Mar 27,Mar 28,Mar 29,Mar 30,Mar 31," },
	{ CLOCKS_GO_ON + 1, CLOCKS_GO_ON + 21, "03:00:05,03:00:10,03:00:15,03:00:20," },
	{ CLOCKS_GO_ON + 0.1, CLOCKS_GO_ON + 1, "00:00.25,00:00.50,00:00.75,00:01.00," },
};

START_TEST(ticks_follow_the_local_clocks)
{
	struct tick ticks[TICKS_MAX];
	char labels[256] = "", *end = labels;
	size_t count;

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	count = axis_of_time(axes[_i].start, axes[_i].end, ticks);
	for (size_t i = 0; i < count; i++)
		end = stpcpy(stpcpy(end, ticks[i].label), ",");
	ck_assert_str_eq(labels, axes[_i].labels);
}

/* Each character is a second: a digit is that many tasks, and a space is a long gap. */
static void add_steps(struct series *series, const char *waiting, const char *running)
{
	struct track *track = series->tracks;

	for (size_t i = 0; waiting[i]; i++) {
		uint32_t step = (uint32_t)series->step_count;

		if (waiting[i] == ' ')
			continue;
		ck_assert(GROW(series->steps, series->step_capacity, step + 1));
		ck_assert(GROW(track->samples, track->capacity, step + 1));
		series->steps[series->step_count++] =
			(struct step){ (double)i, (double)i + 1,
				       .gap_ns = i && waiting[i - 1] == ' ' ? 60e9 : 0,
				       .usage.interval_ns = 1e9 };
		track->samples[track->count++] = (struct sample){
			step,
			{ [MEASURE_WAITED] = 1e9F * (float)(waiting[i] - '0'),
			  [MEASURE_RAN] = running ? 1e9F * (float)(running[i] - '0') : 1e9F }
		};
		track->usage.of[MEASURE_RAN] += track->samples[step].of[MEASURE_RAN];
		series->usage.interval_ns += 1e9;
	}
}

static const struct {
	const char *waiting, *running, *spells;
} shapes[] = {
	{ "0000000000", NULL, "" },
	{ "4545636454", NULL, "" },
	{ "1313141393131", NULL, "" },
	{ "0003300000", NULL, "3-5 lost 6," },
	{ "1111991111", NULL, "4-6 lost 16," },
	{ "00900900000000", NULL, "2-6 lost 18," },
	{ "00500099000000", NULL, "6-8 lost 18,2-3 lost 5," },
	{ "00199100000000", NULL, "3-5 lost 18," },
	{ "00009 500000", NULL, "4-5 lost 9,6-7 lost 5," },
	{ "0003300000", "1115511111", "3-5 lost 6 surging," },
};

START_TEST(a_spell_is_a_rise_above_the_usual)
{
	auto_series struct series series = { 0 };
	auto_spells struct spells spells = { 0 };
	char found[256] = "", *end = found;

	ck_assert_int_eq(series_init(&series, &(struct workloads){ .count = 1 }, NS_PER_S), 0);
	add_steps(&series, shapes[_i].waiting, shapes[_i].running);
	ck_assert_int_eq(spells_find(&spells, &series), 0);
	spells_sort(&spells);
	for (size_t i = 0; i < spells.count; i++)
		end += sprintf(end, "%g-%g lost %.0f%s,", spells.items[i].start,
			       spells.items[i].end, spells.items[i].harm_ns / 1e9,
			       spells.items[i].is_surge ? " surging" : "");
	ck_assert_str_eq(found, shapes[_i].spells);
}

START_TEST(a_cgroup_that_was_folded_is_of_its_ancestors_workload)
{
	static const char json[] =
		"{\"schema\":1,\"host\":\"h\",\"instance\":\"i\",\"seq\":1,\"time\":1,"
		"\"interval_ns\":1,\"engine\":\"bpf\",\"cpus\":1,\"events\":{},\"system\":{},"
		"\"cgroups\":[{\"cgroup\":\"/\"},{\"cgroup\":\"/"
		"ci.service\",\"unit\":\"ci.service\"},"
		"{\"cgroup\":\"/p\",\"pod_uid\":\"0123456789\",\"container_id\":\"c\"}]}";
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *host = NULL;
	struct workloads workloads = { 0 };

	ck_assert_int_eq(cgperf_snapshot_parse(json, strlen(json), &host, NULL), 0);
	ck_assert_int_eq(workloads_from_rows(&workloads, host), 0);
	ck_assert_str_eq(workloads.names[workloads_find(&workloads, "/ci.service/a/b")],
			 "ci.service");
	ck_assert_str_eq(workloads.names[workloads_find(&workloads, "/ci")], "/");
	ck_assert_str_eq(workloads.names[workloads_find(&workloads, "/p")], "pod:01234567");
	ck_assert_int_lt(workloads_find(&workloads, ""), 0);
	workloads_clear(&workloads);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, ticks_follow_the_local_clocks, 0, ARRAY_SIZE(axes));
	tcase_add_loop_test(tests, a_spell_is_a_rise_above_the_usual, 0, ARRAY_SIZE(shapes));
	tcase_add_test(tests, a_cgroup_that_was_folded_is_of_its_ancestors_workload);
}
