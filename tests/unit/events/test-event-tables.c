/* SPDX-License-Identifier: MIT */
/* Tables in perf's layout. Their names and codes are made up. */
#include <dlfcn.h>

#include "../../fixtures/event-text.h"
#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "events/listing.h"
#include "events/tables/libpfm.h"

#define HEADINGS "CPU,Version,Folder,Type\n"

/* JSON is easier to read with ' for ". */
static void table_put(const char *path, const char *json)
{
	auto_free char *text = strdup(json);

	for (char *c = text; (c = strchr(c, '\''));)
		*c = '"';
	folder_put(text, "tables/%s", path);
}

static const char *with_tables(const char *sysfs)
{
	setenv("PERF_CPUID", "GenuineIntel-6-55-7", 1);
	table_put("x86/mapfile.csv", HEADINGS "# A comment\r\n\n"
					      "GenuineIntel-6-55-[01234],v1,early,core\n"
					      "GenuineIntel-6-(4F|55),v1,late,core\r\n"
					      "AuthenticAMD-25-[[:xdigit:]]+,v1,other,core");
	table_put("x86/early/a.json", "[{'EventName': 'WORK.DONE', 'EventCode': '0x11'}]");
	table_put("x86/other/a.json", "[{'EventName': 'work.gone', 'EventCode': '0x1c2'}]");
	table_put("x86/late/metricgroups.json", "{}");
	table_put("x86/late/a.json",
		  "[{'MetricName': 'ratio', 'MetricExpr': 'a / b'},"
		  " {'EventName': 'WORK.DONE', 'EventCode': '0x2A,0x2B', 'UMask': '0x3',"
		  "  'CounterMask': '10', 'EdgeDetect': '1', 'Invert': '0', 'Counter': '0,1',"
		  "  'SampleAfterValue': '7', 'BriefDescription': 'Work that is done'},"
		  " {'EventName': 'WORK.SLOW', 'EventCode': '5', 'MSRIndex': '0x3F6', 'MSRValue': "
		  "'0x80'},"
		  " {'EventName': 'WORK.FAR', 'EventCode': '5', 'MSRIndex': '0x1a6', 'MSRValue': "
		  "'1'},"
		  " {'EventName': 'WORK.NEW', 'EventCode': '5', 'Novel': '1'},"
		  " {'EventName': 'WORK.TOLD', 'EventCode': '5', 'Descriptoin': 'Some words'},"
		  " {'EventName': 'WORK.ODD', 'EventCode': 5},"
		  " {'EventName': 'INST_RETIRED.ANY', 'UMask': '0x1'},"
		  " {'EventName': 'BR_MISP_RETIRED.NEAR_TAKEN', 'EventCode': '0x77'},"
		  " {'EventName': 'BOTH', 'EventCode': '1', 'Unit': 'cpu_atom'},"
		  " {'EventName': 'BOTH', 'EventCode': '2', 'Unit': 'cpu_core'},"
		  " {'EventName': 'SMALL.ONLY', 'EventCode': '3', 'Unit': 'cpu_atom'},"
		  " {'EventName': 'UNC_M.LINES', 'EventCode': '4', 'Unit': 'iMC', 'ScaleUnit': "
		  "'64B'}]");
	return sysfs;
}

static const struct {
	const char *(*machine)(void);
	const char *list, *expected;
} examples[] = {
	{ machine_server, "work.done", "work_done 4:a04032a" },
	{ machine_server, "WORK.DONE:u", "work_done_u 4:a04032a-kh" },
	{ machine_server, "cpu/work.done,cmask=1,name=x/", "x 4:104032a" },
	{ machine_server, "work.done/cmask=1,name=x/", "x 4:104032a" },
	{ machine_server, "work.slow", "work_slow 4:5,80,0" },
	{ machine_server, "inst_retired.any", "inst_retired_any 4:c0" },
	{ machine_server, "unc_m.lines", "unc_m_lines B system 20:4@0*2 21:4@0*2 22:4" },
	{ machine_server, "imc_3/unc_m.lines,name=x/", "x B system 23:4@0*2" },
	{ machine_server, "work.far", "work_far !its table entry cannot be used: cpu uses a term" },
	{ machine_server, "work.new", "work_new !its table entry cannot be used: cgperf does not" },
	{ machine_server, "work.told", "work_told 4:5" },
	{ machine_server, "work.odd", "work_odd !its table entry cannot be used: its EventCode" },
	{ machine_server, "work.gone", "work_gone !it is an event of another PMU, such as other" },
	{ machine_server, "cpu/work.gone/", "cpu_work_gone !cpu has no event" },
	{ machine_server, "rest.taken", "rest_taken !this machine has no such event" },
	{ machine_server, "work.dnoe", "wrong: event \"work.dnoe\": no such event; did you mean" },
	{ machine_without_pmu, "work.goen", "wrong: event \"work.goen\": no such event; did you" },
	{ machine_without_pmu, "work.done", "work_done !no hardware PMU" },
	{ machine_hybrid, "both", "both 10:1@128*256 4:2@0*256" },
	{ machine_hybrid, "small.only,cs", "small_only 10:3@128*256 | cs" },
	{ machine_hybrid, "cpu_core/small.only/", "cpu_core_small_only !cpu_core has no event" },
#if defined(__x86_64__)
	{ machine_server, "br_misp_retired.near_taken", "br_misp_retired_near_taken 4:77" },
	{ machine_server, "BR_MISP_RETIRED:NEAR_TAKEN", "br_misp_retired_near_taken 4:20c5" },
#endif
};

START_TEST(a_name_means_what_the_table_of_its_cpu_says)
{
	const char *text;

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	text = events_as_text(with_tables(examples[_i].machine()), examples[_i].list);
	ck_assert_msg(skip_prefix(text, examples[_i].expected), "got: %s", text);
}

START_TEST(the_first_line_that_matches_the_whole_id_is_taken)
{
	const char *sysfs = with_tables(machine_server());

	setenv("PERF_CPUID", "GenuineIntel-6-55-4", 1);
	ck_assert_str_eq(events_as_text(sysfs, "work.done"), "work_done 4:11");
	setenv("PERF_CPUID", "AuthenticAMD-25-A0-1", 1);
	ck_assert_str_eq(events_as_text(sysfs, "work.gone"), "work_gone 4:1000000c2");
	setenv("PERF_CPUID", "GenuineIntel-6-550-1", 1);
	assert_has(events_as_text(sysfs, "work.done"), " !it is an event of another PMU");
	assert_has(events_as_text(sysfs, "rest.taken"), "none of perf's tables for this CPU");
}

START_TEST(each_kind_of_arm_core_has_its_own_table)
{
	const char *sysfs = machine_big_little();

	unsetenv("PERF_CPUID");
	folder_put("0x00000000410fd034", "devices/system/cpu/cpu0/regs/identification/midr_el1");
	folder_put("0x00000000411fd080", "devices/system/cpu/cpu4/regs/identification/midr_el1");
	table_put("arm64/mapfile.csv", HEADINGS "0x00000000412fd080,v1,maker/newer,core\n"
						"0x00000000410fd030,v1,maker/little,core\n"
						"0x00000000410fd080,v1,maker/big,core");
	table_put("arm64/common.json", "[{'EventName': 'SHARED', 'EventCode': '0x70'},"
				       " {'EventName': 'OPTIONAL', 'EventCode': '0x2a'},"
				       " {'EventName': 'UNUSED_HERE', 'EventCode': '0x71'}]");
	table_put("arm64/maker/little/a.json", "[{'ArchStdEvent': 'shared'},"
					       " {'EventName': 'OWN', 'EventCode': '0xc1'}]");
	table_put("arm64/maker/big/a.json",
		  "[{'ArchStdEvent': 'SHARED'}, {'ArchStdEvent': 'OPTIONAL'},"
		  " {'EventName': 'OWN', 'EventCode': '0xd1'}]");
	ck_assert_str_eq(events_as_text(sysfs, "shared,own"),
			 "shared 11:70@0*4 12:70@4*2 | own 11:c1@0*4 12:d1@4*2");
	assert_has(events_as_text(sysfs, "optional"), " !the PMU does not have this event");
	assert_has(events_as_text(sysfs, "unused_here"), " !");
}

static const struct {
	const char *path, *text, *message;
} faults[] = {
	{ "x86/late/b.json", "[\n{'EventName': }]", "x86/late/b.json:2: " },
	{ "x86/late/b.json", "{}", "b.json is not an array of events" },
	{ "x86/late/b.json/c", "", "b.json is not a plain file" },
	{ "x86/mapfile.csv", HEADINGS "a,b", "mapfile.csv:2: expected PATTERN" },
	{ "x86/mapfile.csv", HEADINGS "(,v1,late,core", "mapfile.csv:2: \"(\" is not a plain" },
	{ "x86/mapfile.csv", HEADINGS "(a{99}){99},v1,late,core", "is not a plain pattern" },
	{ "x86/mapfile.csv", HEADINGS ".*,v1,../x86/late,core", "is not a folder below" },
	{ "x86/mapfile.csv", HEADINGS ".*,v1,absent,core", "x86/absent: No such file" },
};

START_TEST(a_damaged_table_is_named_and_only_read_when_needed)
{
	const char *sysfs = with_tables(machine_server());

	table_put(faults[_i].path, faults[_i].text);
	assert_has(events_as_text(sysfs, "work.done"), "failed: ");
	assert_has(events_as_text(sysfs, "work.done"), faults[_i].message);
	assert_has(events_as_text(sysfs, "cycles,r1,cpu/mem-loads,edge/,amd_df/event=1/,tsc"),
		   "| tsc");
}

START_TEST(the_limits_on_tables_are_reached_and_then_refused)
{
	const char *sysfs = with_tables(machine_server());
	auto_free char *text = calloc(1, (4 << 20) + 1);

	sprintf(text, "%*s", (4 << 20) - 1, "[]");
	folder_put(text, "tables/x86/late/big.json");
	assert_has(events_as_text(sysfs, "work.slow"), " 4:5,80");
	sprintf(text, "%*s", 4 << 20, "[]");
	folder_put(text, "tables/x86/late/big.json");
	assert_has(events_as_text(sysfs, "work.slow"), "big.json is larger than 4 MiB");

	folder_put("[]", "tables/x86/late/big.json");
	for (int i = 0; i < 254; i++)
		folder_put("[]", "tables/x86/late/%d.json", i);
	assert_has(events_as_text(sysfs, "work.slow"), " 4:5,80");
	folder_put("[]", "tables/x86/late/last.json");
	assert_has(events_as_text(sysfs, "work.slow"), "more than 256 files or 16 MiB");
}

static int print_entry(void *out, const struct listed_event *entry)
{
	if (skip_prefix(entry->name, "work.") || skip_prefix(entry->name, "unc_m.") ||
	    streq(entry->name, "cache-misses"))
		fprintf(out, "%s%s (%s) ", entry->name, entry->system_only ? "*" : "",
			entry->description ?: "");
	return 0;
}

START_TEST(the_listing_has_the_usable_names_and_libpfm_goes_with_it)
{
	const char *sysfs = with_tables(machine_server());
	struct event_lookup *lookup;
	char tables[PATH_MAX], names[1024];
	FILE *out = fmemopen(names, sizeof(names), "w");

	setenv("LIBPFM_FORCE_PMU", "perf", 1);
	snprintf(tables, sizeof(tables), "%s/tables", sysfs);
	ck_assert_int_eq(event_lookup_new(&(struct event_sources){ sysfs, tables }, &lookup, NULL),
			 0);
	ck_assert_int_ge(event_listing_each(lookup, NULL, print_entry, out, NULL), 0);
	fclose(out);
	ck_assert_str_eq(
		names,
		"cache-misses (on this CPU it and cache_mpki are of the last-level "
		"cache) work.done (Work that is done) work.slow () work.told () unc_m.lines* () ");
	ck_assert_int_eq(dlclose(dlopen(LIBPFM_SONAME, RTLD_NOW | RTLD_NOLOAD)), 0);
	event_lookup_free(lookup);
	ck_assert_ptr_null(dlopen(LIBPFM_SONAME, RTLD_NOW | RTLD_NOLOAD));
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_loop_test(tests, a_name_means_what_the_table_of_its_cpu_says, 0,
			    ARRAY_SIZE(examples));
	tcase_add_test(tests, the_first_line_that_matches_the_whole_id_is_taken);
	tcase_add_test(tests, each_kind_of_arm_core_has_its_own_table);
	tcase_add_loop_test(tests, a_damaged_table_is_named_and_only_read_when_needed, 0,
			    ARRAY_SIZE(faults));
	tcase_add_test(tests, the_limits_on_tables_are_reached_and_then_refused);
	tcase_add_test(tests, the_listing_has_the_usable_names_and_libpfm_goes_with_it);
}
