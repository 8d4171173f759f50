/* SPDX-License-Identifier: MIT */
/* Made-up intervals of a second on two CPUs. test_false_pmu.py runs the daemon. */
#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "collect/plausible.h"
#include "counters/countable.h"

#define FAST NS_PER_S /* counts in a second of work */
#define DEAD 2700

static struct pmu_judge judge;
static struct event_specs *specs;
static uint64_t now;
static bool tells_idle;

static void count(const char *events)
{
	event_specs_free(specs);
	ck_assert_int_eq(event_specs_parse(events,
					   &(struct event_sources){ .sysfs = machine_server() },
					   &specs, NULL),
			 0);
}

static void begin(void)
{
	tells_idle = true;
	count("page-faults,instructions");
}

static void end(void)
{
	pmu_judge_release(&judge);
	event_specs_free(TAKE(specs));
}

static void add_share(struct interval *interval, uint32_t slot, uint32_t cpu, struct reading last)
{
	struct reading readings[EVENTS_MAX] = { 0 };

	readings[specs->count - 1] = last;
	ck_assert_int_eq(
		shares_put(&interval->shares[cpu], slot, last.enabled_ns, readings, specs->count),
		0);
}

/* The last event counts well on CPU 0. On CPU 1, `slot` has it all, and the rest is idle. */
static bool warns_after(unsigned seconds, uint32_t slot, struct reading work, uint64_t running_ns)
{
	CLEANUP(event_set_unref) struct event_set *events = events_of(specs);
	struct shares *shares = calloc(2, sizeof(*shares));
	struct interval interval = { .events = events, .shares = shares, .cpu_limit = 2 };

	add_share(&interval, SLOT_SYSTEM, 0, (struct reading){ FAST, NS_PER_S, NS_PER_S });
	add_share(&interval, SLOT_ROOT + 1, 0, (struct reading){ FAST, NS_PER_S, NS_PER_S });
	add_share(&interval, slot, 1, work);
	add_share(&interval, tells_idle ? SLOT_IDLE : SLOT_UNATTRIBUTED, 1,
		  (struct reading){ 0, NS_PER_S - work.enabled_ns, running_ns - work.running_ns });
	add_share(&interval, SLOT_SYSTEM, 1, (struct reading){ work.count, NS_PER_S, running_ns });
	while (seconds--)
		pmu_judge_look(&judge, specs, &interval, tells_idle, now += NS_PER_S);
	shares_free(shares, 2);
	return pmu_judge_warning(&judge, now);
}

static bool warns_after_busy(unsigned seconds, uint64_t rate)
{
	return warns_after(seconds, SLOT_ROOT + 1, (struct reading){ rate, NS_PER_S, NS_PER_S },
			   NS_PER_S);
}

START_TEST(one_dead_counter_among_good_ones_is_found)
{
	static const char *const judged[] = { "instructions", "cycles", "cycles:u,cycles:D" };

	count(judged[_i]);
	ck_assert(!warns_after_busy(10, FAST));
	ck_assert(warns_after_busy(3, DEAD));
	ck_assert(warns_after_busy(299, FAST));
	ck_assert(!warns_after_busy(1, FAST));
}

START_TEST(an_event_that_may_be_rare_is_not_judged)
{
	static const char *const rare[] = { "instructions:u", "instructions:k", "cycles:G",
					    "cycles:H",	      "cache-misses",	"r1",
					    "cpu-clock" };

	count(rare[_i]);
	ck_assert(!warns_after_busy(10, 0));
}

START_TEST(idle_time_is_not_judged)
{
	ck_assert(!warns_after(1000, SLOT_ROOT, (struct reading){ DEAD, 9000, 9000 }, NS_PER_S));
	tells_idle = false;
	ck_assert(!warns_after(10, SLOT_ROOT, (struct reading){ 0, NS_PER_S, NS_PER_S }, NS_PER_S));
	tells_idle = true;
	ck_assert(warns_after(10, SLOT_ROOT, (struct reading){ 0, NS_PER_S, NS_PER_S }, NS_PER_S));
}

START_TEST(only_the_time_on_the_pmu_is_judged)
{
	ck_assert(!warns_after(10, SLOT_ROOT, (struct reading){ 0, NS_PER_S, 0 }, 0));
	ck_assert(
		!warns_after(10, SLOT_ROOT, (struct reading){ 0, NS_PER_S / 2, 0 }, NS_PER_S / 2));
	ck_assert(!warns_after(1000, SLOT_ROOT, (struct reading){ DEAD, NS_PER_S, NS_PER_MS },
			       NS_PER_MS));
	ck_assert(warns_after(30, SLOT_ROOT, (struct reading){ 270, NS_PER_S, NS_PER_S / 10 },
			      NS_PER_S / 10));
}

START_TEST(a_cpu_that_the_hypervisor_takes_now_and_then_is_no_fault)
{
	for (int i = 0; i < 5; i++) {
		ck_assert(!warns_after_busy(2, 0));
		ck_assert(!warns_after_busy(1, FAST));
	}
}

START_TEST(a_counter_that_leaps_is_found_at_once)
{
	ck_assert(!warns_after_busy(5, 60 * FAST));
	ck_assert(warns_after_busy(1, UINT64_C(1) << 47));
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_checked_fixture(tests, begin, end);
	tcase_add_loop_test(tests, one_dead_counter_among_good_ones_is_found, 0, 3);
	tcase_add_loop_test(tests, an_event_that_may_be_rare_is_not_judged, 0, 7);
	tcase_add_test(tests, idle_time_is_not_judged);
	tcase_add_test(tests, only_the_time_on_the_pmu_is_judged);
	tcase_add_test(tests, a_cpu_that_the_hypervisor_takes_now_and_then_is_no_fault);
	tcase_add_test(tests, a_counter_that_leaps_is_found_at_once);
}
