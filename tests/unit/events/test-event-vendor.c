/* SPDX-License-Identifier: MIT */
/* Check gives each test a process of its own, so each can tell libpfm4 which CPU it is on. */
#include "../../fixtures/event-text.h"
#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"

#if defined(__x86_64__)
#define MODEL "skl"
#define NAME "br_misp_retired.near_taken"
#define ENCODING "4:20c5"
#define MISSPELT "br_misp_retired.near_takne"
#define FOREIGN "retired_uops"
#define LOW_NAME "cpu_clk_unhalted.thread_p"
#define LOW_CODE "0x003c"
#else
#define MODEL "arm_ac57"
#define NAME "l1d_cache_refill"
#define ENCODING "4:3"
#define MISSPELT "l1d_cache_refil"
#define FOREIGN "stall_backend_mem"
#define LOW_NAME NAME
#define LOW_CODE "0x0003"
#endif

static void pretend(void)
{
	setenv("LIBPFM_FORCE_PMU", MODEL, 1);
}

START_TEST(a_vendor_name_is_encoded)
{
	const char *sysfs = machine_server();

	assert_has(events_as_text(sysfs, NAME), " " ENCODING);
	assert_has(events_as_text(sysfs, NAME ":u"), "_u " ENCODING "-kh");
	assert_has(events_as_text(sysfs, MODEL "::" NAME), " " ENCODING);
	ck_assert_str_eq(events_as_text(sysfs, NAME "/name=x/"), "x " ENCODING);
	ck_assert_str_eq(events_as_text(sysfs, "cpu/" NAME ",name=x/"), "x " ENCODING);
}

START_TEST(a_misspelt_vendor_name_gets_the_nearest)
{
	assert_has(events_as_text(machine_server(), MISSPELT), "did you mean \"" NAME "\"?");
}

START_TEST(a_name_of_another_cpu_is_unsupported)
{
	assert_has(events_as_text(machine_server(), FOREIGN), " !it is an event of another PMU");
	ck_assert_str_eq(events_as_text(machine_without_pmu(), FOREIGN),
			 FOREIGN " !no hardware PMU");
}

/* Any name with a low code will do. */
START_TEST(a_common_event_that_an_arm_core_lacks_is_unsupported)
{
	const char *sysfs = machine_big_little();

	pmu_put("armv8_cortex_a53", "events/low", "event=" LOW_CODE);
	assert_has(events_as_text(sysfs, LOW_NAME), " !the PMU does not have this event");
	pmu_put("armv8_cortex_a72", "events/low", "event=" LOW_CODE);
	assert_has(events_as_text(sysfs, LOW_NAME), "@4*2");
}

#if defined(__x86_64__)
START_TEST(libpfms_own_spelling_works_too)
{
	const char *sysfs = machine_server();

	assert_has(events_as_text(sysfs, "BR_MISP_RETIRED:NEAR_TAKEN:c=2:k"), " 4:20020c5-uh");
	assert_has(events_as_text(sysfs, "MEM_LOAD_RETIRED"),
		   "wrong: event \"MEM_LOAD_RETIRED\": a unit mask is");
	assert_has(events_as_text(sysfs, "br_misp_retired:near_taken"), "did you mean \"" NAME);
}

START_TEST(without_tables_a_name_is_perfs_or_is_refused)
{
	const char *sysfs = machine_server();

	setenv("LIBPFM_FORCE_PMU", "spr", 1);
	assert_has(events_as_text(sysfs, "topdown.bad_spec_slots"), " !libpfm4 takes this name");
	assert_has(events_as_text(sysfs, "cpu/UOPS_RETIRED.MS/"), "is spr::UOPS_RETIRED.MS");
	assert_has(events_as_text(sysfs, "spr::uops_retired.ms"), " 4:8c2");
	assert_has(events_as_text(sysfs, "UOPS_RETIRED:MS"), " 4:8c2");
	assert_has(events_as_text(sysfs, "uops_retired.slots"), " 4:2c2");
	assert_has(events_as_text(sysfs, "cpu_clk_unhalted.thread"), " 4:3c");
	assert_has(events_as_text(sysfs, "ocr.demand_rfo.dram"), " !it is not known here");
}

START_TEST(a_vendor_name_stays_on_its_own_kind_of_core)
{
	ck_assert_str_eq(events_as_text(machine_hybrid(), NAME "/name=x/"), "x " ENCODING "@0*256");
}
#endif

/* libpfm4 reads its environment once, when it is set up. */
START_TEST(libpfm_is_left_alone_until_a_name_needs_it)
{
	const char *sysfs = machine_server();

	setenv("LIBPFM_FORCE_PMU", "perf", 1);
	assert_has(events_as_text(sysfs, "cycles:u,r1,sched:sched_switch,tsc,cpu/mem-loads,edge/"),
		   "| tsc");
	pretend();
	assert_has(events_as_text(sysfs, NAME), " " ENCODING);
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_checked_fixture(tests, pretend, NULL);
	tcase_add_test(tests, a_vendor_name_is_encoded);
	tcase_add_test(tests, a_misspelt_vendor_name_gets_the_nearest);
	tcase_add_test(tests, a_name_of_another_cpu_is_unsupported);
	tcase_add_test(tests, a_common_event_that_an_arm_core_lacks_is_unsupported);
	tcase_add_test(tests, libpfm_is_left_alone_until_a_name_needs_it);
#if defined(__x86_64__)
	tcase_add_test(tests, libpfms_own_spelling_works_too);
	tcase_add_test(tests, without_tables_a_name_is_perfs_or_is_refused);
	tcase_add_test(tests, a_vendor_name_stays_on_its_own_kind_of_core);
#endif
}
