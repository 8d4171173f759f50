/* SPDX-License-Identifier: MIT */

#include "../../fixtures/unit.h"
#include "metrics/formula.h"
#include "metrics/metric.h"

static struct metric_set *set;
static struct error error;

static void make_set(void)
{
	set = metric_set_new();
}

static void free_set(void)
{
	metric_set_free(set);
}

/* `text` is "NAME COUNT ...". A count of -1 makes the event unsupported. */
static struct event_set *make_events(const char *text, double *counts)
{
	struct event_set *events = event_set_new(EVENTS_MAX);
	auto_free char *copy = strdup(text);

	events->count = 0;
	for (char *rest = copy; rest; events->count++) {
		struct event *event = &events->events[events->count];
		const char *renamed;

		snprintf(event->name, sizeof(event->name), "%s", strsep(&rest, " "));
		renamed = strstr(event->name, "name=");
		event_key_from_name(renamed ? renamed + strlen("name=") : event->name, event->key);
		counts[events->count] = strtod(strsep(&rest, " "), NULL);
		if (counts[events->count] == -1)
			snprintf(event->unsupported, sizeof(event->unsupported), "no PMU");
	}
	return events;
}

/* Every metric of an interval of 2 s, as "a=1 b=2". */
static const char *compute(const char *text)
{
	static char result[1024];
	double counts[EVENTS_MAX];
	CLEANUP(event_set_unref) struct event_set *events = make_events(text, counts);
	CLEANUP(metric_plan_free) struct metric_plan *plan = metric_plan_new(set, events);
	size_t length = 0;

	ck_assert_msg(metric_set_check(set, events, &error) == 0, "%s", error.text);
	result[0] = '\0';
	for (size_t i = 0; i < metric_plan_count(plan); i++)
		length += (size_t)snprintf(result + length, sizeof(result) - length, "%s%s=%g",
					   i ? " " : "", metric_plan_name(plan, i),
					   metric_plan_compute(plan, i, counts, 2 * NS_PER_S));
	return result;
}

static int define(const char *name, const char *formula)
{
	return metric_set_define(set, name, formula, "my.conf:7", &error);
}

static const struct {
	const char *events, *metrics;
} builtins[] = {
	{ "cycles 3e9 instructions 6e9 cache-misses 6e6 branch-misses 3e7 cpu-clock 1e9",
	  "cpus=0.5 ipc=2 ghz=3 cache_mpki=1 branch_mpki=5" },
	{ "page-faults 1", "" },
	{ "cycles -1 instructions -1 cpu-clock 1e9", "cpus=0.5" },
	{ "cycles 0 instructions 0 cpu-clock 0", "cpus=0 ipc=nan ghz=nan" },
	{ "cycles nan instructions 5", "ipc=nan" },
	{ "cpu-cycles 2e9 task-clock 4e9", "cpus=2 ghz=0.5" },
	{ "cpu/cpu-cycles/ 2 instructions 3", "ipc=1.5" },
	{ "cpu/event=0x3c,name=cycles/ 2 instructions 3", "ipc=1.5" },
	{ "cycles:u 2 instructions:u 3 cpu-clock:u 2e9", "cpus=1 ipc=1.5" },
	{ "cycles:u 2 instructions 3", "" },
	{ "cycles:u 2 instructions:k 3", "" },
	{ "cycles:k 1 cycles:u 2 instructions:upp 3", "ipc=1.5" },
	{ "cycles:uk 2 instructions:ku 3", "ipc=1.5" },
	{ "cycles:ukh 2 instructions:D 3", "ipc=1.5" },
	{ "instructions:u 1 cycles:u 1 instructions 8 cycles 2", "ipc=4" },
	{ "cpu_core/cycles/ 2 cpu_atom/instructions/ 1", "" },
	{ "cpu_core/cycles/u 2 cpu_atom/instructions/u 1 cpu_core/instructions/u 6", "ipc=3" },
	{ "cycles:tracepoint 2 instructions 3", "" },
};

START_TEST(built_in_metrics_pair_only_events_that_count_alike)
{
	ck_assert_str_eq(compute(builtins[_i].events), builtins[_i].metrics);
}

static const struct {
	const char *formula, *result;
} formulas[] = {
	{ "a + b * 2", "m=14" },       { "(a + b) * 2", "m=20" },   { "a - b - 1", "m=1" },
	{ "a/b/2", "m=0.75" },	       { "-a * - -b", "m=-24" },    { "1e3 * A + .5", "m=6000.5" },
	{ "1e-1*a", "m=0.6" },	       { "a / interval_s", "m=3" }, { "interval_ns", "m=2e+09" },
	{ "9p_read * 2", "m=10" },     { "-zero", "m=0" },	    { "a / zero", "m=nan" },
	{ "1 / (1 / zero)", "m=nan" }, { "0 * starved", "m=nan" },  { "1e308 * a", "m=nan" },
};

START_TEST(a_formula_is_ordinary_arithmetic_and_never_infinite)
{
	ck_assert_int_eq(define("m", formulas[_i].formula), 0);
	ck_assert_str_eq(compute("a 6 b 4 zero 0 starved nan 9p:read 5"), formulas[_i].result);
}

static const struct {
	const char *name, *formula, *message;
} mistakes[] = {
	{ "m", "", "needs a formula" },	      { "m", "a +", "at the end" },
	{ "m", "(a", ") at the end" },	      { "m", "a)", "at \")\"" },
	{ "m", "a b", "at \"b\"" },	      { "m", "a % 2", "at \"% 2\"" },
	{ "m", "1,5 * a", "at \",5 * a\"" },  { "m", "cycles:u", "at \":u\"" },
	{ "m", "1e999", "a number between" }, { "2m", "1", "a name is" },
	{ "m\"", "1", "a name is" },	      { "", "1", "a name is" },
};

START_TEST(a_wrong_metric_is_refused_with_its_place)
{
	ck_assert_int_eq(define(mistakes[_i].name, mistakes[_i].formula), -EINVAL);
	ck_assert_msg(strstr(error.text, mistakes[_i].message), "%s", error.text);
}

START_TEST(a_missing_event_is_named_with_the_nearest_key)
{
	double counts[EVENTS_MAX];
	CLEANUP(event_set_unref)
	struct event_set *events = make_events("page-faults 1 a 1", counts);

	ck_assert_int_eq(define("m", "a / page_fault"), 0);
	ck_assert_int_eq(metric_set_check(set, events, &error), -EINVAL);
	ck_assert_ptr_nonnull(skip_prefix(error.text, "my.conf:7: metric m: "));
	ck_assert_ptr_nonnull(strstr(error.text, "\"page_fault\" (the nearest is page_faults)"));
}

START_TEST(a_metric_is_replaced_or_removed_by_name)
{
	ck_assert_int_eq(define("cpus", "100 * cpu_clock / interval_ns"), 0);
	ck_assert_str_eq(compute("cpu-clock 1e9"), "cpus=50");
	ck_assert_int_eq(define("cpus", ""), 0);
	ck_assert_str_eq(compute("cpu-clock 1e9"), "");
}

/* Each level leaves two operands waiting, which is the most that the stack must hold. */
static int define_nested(int depth)
{
	char formula[1024], *end = formula;

	for (int i = 0; i < depth; i++)
		end = stpcpy(end, "1+1*(");
	end = stpcpy(end, "1+1*1");
	for (int i = 0; i < depth; i++)
		end = stpcpy(end, ")");
	return define("m", formula);
}

START_TEST(depth_length_and_number_are_limited)
{
	char text[2 * FORMULA_STEPS_MAX] = "1", name[16];
	int r = 0;

	ck_assert_int_eq(define_nested(FORMULA_DEPTH_MAX), 0);
	ck_assert_str_eq(compute("a 1"), "m=34");
	ck_assert_int_eq(define_nested(FORMULA_DEPTH_MAX + 1), -EINVAL);
	ck_assert_str_eq(error.text, "nested more than 32 deep");

	for (size_t i = 1; i < FORMULA_STEPS_MAX; i += 2)
		stpcpy(text + i, "+1");
	ck_assert_int_eq(define("m", text), -EINVAL);
	ck_assert_str_eq(error.text, "more than 512 operands and operators");

	for (int i = 0; r == 0 && i < METRICS_MAX; i++) {
		snprintf(name, sizeof(name), "m%d", i);
		r = define(name, "1");
	}
	ck_assert_ptr_nonnull(strstr(error.text, "more than 64 metrics"));
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, make_set, free_set);
	tcase_add_loop_test(tests, built_in_metrics_pair_only_events_that_count_alike, 0,
			    ARRAY_SIZE(builtins));
	tcase_add_loop_test(tests, a_formula_is_ordinary_arithmetic_and_never_infinite, 0,
			    ARRAY_SIZE(formulas));
	tcase_add_loop_test(tests, a_wrong_metric_is_refused_with_its_place, 0,
			    ARRAY_SIZE(mistakes));
	tcase_add_test(tests, a_missing_event_is_named_with_the_nearest_key);
	tcase_add_test(tests, a_metric_is_replaced_or_removed_by_name);
	tcase_add_test(tests, depth_length_and_number_are_limited);
}
