/* SPDX-License-Identifier: MIT */
#include <sys/stat.h>

#include "../../fixtures/event-text.h"
#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "events/listing.h"
#include "helper/specs-file.h"

struct example {
	const char *list, *expected;
};

static void check_examples(const char *sysfs, const struct example *examples)
{
	for (; examples->list; examples++)
		ck_assert_str_eq(events_as_text(sysfs, examples->list), examples->expected);
}

static struct event_specs *parse(const char *sysfs, const char *list)
{
	struct event_sources sources = { .sysfs = sysfs };
	struct event_specs *specs = NULL;
	struct error error;
	int r = event_specs_parse(list, &sources, &specs, &error);

	ck_assert_msg(r == 0, "%s", error.text);
	return specs;
}

START_TEST(each_kind_of_name_is_encoded)
{
	static const struct example examples[] = {
		{ "cycles,cpu-cycles", "cycles 0:0 | cpu_cycles 0:0" },
		{ "branches branch-misses", "branches 0:4 | branch_misses 0:5" },
		{ " cs ,\n\tfaults,", "cs 1:3 | faults 1:2" },
		{ "cpu-clock,task-clock", "cpu_clock ns 1:0 | task_clock ns 1:1" },
		{ "software/config=0/", "software_config_0 ns 1:0" },
		{ "L1-dcache-load-misses", "l1_dcache_load_misses 3:10000" },
		{ "llc-miss-write,branch-loads", "llc_miss_write 3:10102 | branch_loads 3:5" },
		{ "r1a8,rffffffffffffffff", "r1a8 4:1a8 | rffffffffffffffff 4:ffffffffffffffff" },
		{ "sched:sched_switch", "sched_sched_switch 2:13c" },
		{ "tsc,msr/tsc/", "tsc 9:0 | msr_tsc 9:0" },
		{ 0 },
	};

	check_examples(machine_server(), examples);
}

START_TEST(terms_fill_the_bits_that_the_format_names)
{
	static const struct example examples[] = {
		{ "cpu/event=0x3c,umask=1/", "cpu_event_0x3c_umask_1 4:13c" },
		{ "cpu/event=0xabc,name=Split Bits/", "split_bits 4:a000000bc" },
		{ "cpu/ edge , cmask = 010, name='a,b/c' /", "a_b_c 4:a040000" },
		{ "cpu/mem-loads,name=x/", "x 4:1cd,3,0" },
		{ "cpu/ldlat=4,mem-loads,filter=15,name=x/", "x 4:1cd,4,f0" },
		{ "cpu/event=cpu-cycles,name=x/", "x 4:3c" },
		{ "cpu/by-mask,umask=2,name=x/", "x 4:211" },
		{ "cpu/config=5,config1=6,config2=7,name=x/", "x 4:5,6,7" },
		{ "cpu/r1a8,edge,name=x/", "x 4:401a8" },
		{ "cpu/instructions/", "cpu_instructions 0:1" },
		{ "cycles/name=a/,cycles/name=b/u", "a 0:0 | b 0:0-kh" },
		{ "sched:sched_switch/name=switches/", "switches 2:13c" },
		{ "software/config=2,period=100003,name=pf/", "pf 1:2" },
		{ "cycles/freq=99,call-graph=fp,name=x/", "x 0:0" },
		{ "mem-loads/ldlat=9,name=x/,MEM-LOADS", "x 4:1cd,9,0 | mem_loads 4:1cd,3,0" },
		{ "cpu/wide=1/", "cpu_wide_1 !it needs config3, which cgperf cannot set" },
		{ 0 },
	};

	check_examples(machine_server(), examples);
}

START_TEST(modifiers_apply_to_events_and_to_groups)
{
	static const struct example examples[] = {
		{ "cs:u,cs:k,cs:h,cs:uk", "cs_u 1:3-kh | cs_k 1:3-uh | cs_h 1:3-uk | cs_uk 1:3-h" },
		{ "cs:G,faults:H,cs:GH,cs:D",
		  "cs_g 1:3-H | faults_h 1:2-G | cs_gh 1:3 | cs_d 1:3+D" },
		{ "msr/tsc/u,msr/tsc/:k", "msr_tsc_u 9:0-kh | msr_tsc_k 9:0-uh" },
		{ "sched:sched_switch:k", "sched_sched_switch_k 2:13c-uh" },
		{ "cs,{cycles, r1},faults", "cs 1:3 | cycles^1 0:0 | r1^1 4:1 | faults 1:2" },
		{ "{cs}:u,{cs}:k", "cs_u^0 1:3-kh | cs_k^1 1:3-uh" },
		{ "{cs:u,faults:k}:k", "cs_uk^0 1:3-h | faults_k^0 1:2-uh" },
		{ "{cycles,instructions}:D", "cycles^0 0:0+D | instructions^0 0:1" },
		{ 0 },
	};

	check_examples(machine_server(), examples);
}

START_TEST(both_kinds_of_core_count_under_one_key)
{
	static const struct example examples[] = {
		{ "instructions:u", "instructions_u 0:a00000001-kh@128*256 0:400000001-kh@0*256" },
		{ "LLC-loads", "llc_loads 3:a00000002@128*256 3:400000002@0*256" },
		{ "r1a8", "r1a8 10:1a8@128*256 4:1a8@0*256" },
		{ "topdown-retiring",
		  "slots^0 4:400@0*256 | topdown_retiring^0 10:c2@128*256 4:8000@0*256" },
		{ "cpu/event=0x3c,name=x/", "x 10:3c@128*256 4:3c@0*256" },
		{ "slots", "slots 4:400@0*256" },
		{ "cpu_atom/cycles/", "cpu_atom_cycles 0:a00000000@128*256" },
		{ "cs", "cs 1:3" },
		{ 0 },
	};
	static const struct example on_arm[] = {
		{ "cycles", "cycles 0:0@0*4 0:0@4*2" },
		{ "r19", "r19 11:19@0*4 12:19@4*2" },
		{ "bus_access", "bus_access 11:19@0*4 12:19@4*2" },
		{ "arm_dsu/bus_access/", "arm_dsu_bus_access system 13:19@0*2" },
		{ 0 },
	};

	check_examples(machine_hybrid(), examples);
	check_examples(machine_big_little(), on_arm);
}

START_TEST(a_core_that_is_offline_gets_generic_events_whatever_its_kind)
{
	const char *sysfs = machine_hybrid();

	folder_put("0-511", "devices/system/cpu/possible");
	ck_assert_str_eq(events_as_text(sysfs, "instructions"),
			 "instructions 0:a00000001@128*256 0:400000001@0*256");
	pmu_put("cpu_atom", "cpus", "128-255,384-509");
	ck_assert_str_eq(
		events_as_text(sysfs, "instructions:u,r1a8"),
		"instructions_u 0:a00000001-kh@128*254 0:400000001-kh@0*256 0:1-kh@510*2 | "
		"r1a8 10:1a8@128*254 4:1a8@0*256");
}

START_TEST(each_of_512_cpus_has_exactly_one_part)
{
	CLEANUP(event_specs_free)
	struct event_specs *specs = parse(machine_hybrid(), "cycles");
	const struct event_part *atom = &specs->specs[0].parts[0], *core = atom + 1;

	for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++) {
		ck_assert(cpu_list_has(&core->cpus, cpu) == (cpu < 512 && cpu % 256 < 128));
		ck_assert(cpu_list_has(&atom->cpus, cpu) == (cpu < 512 && cpu % 256 >= 128));
	}
}

START_TEST(an_uncore_event_has_a_part_for_each_box)
{
	static const char *const spellings[] = { "uncore_imc/cas_count_read/",
						 "imc/cas_count_read/",
						 "uncore_im?/cas_count_read/", "cas_count_read",
						 "uncore_imc_*/cas_count_read/" };
	CLEANUP(event_specs_free)
	struct event_specs *specs = parse(machine_server(), spellings[_i]);
	const struct event_spec *spec = &specs->specs[0];

	ck_assert(spec->event.system_only && !spec->software);
	ck_assert_str_eq(spec->event.unit, "MiB");
	ck_assert_double_eq(spec->event.scale, 64.0 / (1 << 20));
	ck_assert_uint_eq(spec->part_count, SERVER_IMC_BOXES);
	for (size_t i = 0; i < spec->part_count; i++) {
		ck_assert_uint_eq(spec->parts[i].attr.type, SERVER_IMC_TYPE + i);
		ck_assert_uint_eq(spec->parts[i].attr.config, 0xf04);
		ck_assert_uint_eq(cpu_list_count(&spec->parts[i].cpus), 2);
		ck_assert(cpu_list_has(&spec->parts[i].cpus, 256));
	}
}

START_TEST(energy_is_in_joules_and_for_the_system_only)
{
	static const struct example examples[] = {
		{ "power/energy-pkg/", "power_energy_pkg Joules system 41:2@0*2" },
		{ "{energy-pkg,imc_1/event=1/}",
		  "energy_pkg Joules system 41:2@0*2 | imc_1_event_1 system 21:1@0*2" },
		{ "power/level/", "power_level !it reads a level, which cannot be summed" },
		{ 0 },
	};
	const char *sysfs = machine_server();
	CLEANUP(event_specs_free) struct event_specs *specs = parse(sysfs, "energy-pkg,cs");

	check_examples(sysfs, examples);
	ck_assert_double_eq(specs->specs[0].event.scale, 0x1p-16);
	ck_assert_uint_eq(specs->specs[0].dropped_bits, 16);
	ck_assert_double_eq(specs->specs[1].event.scale, 1);
}

START_TEST(what_only_this_machine_lacks_is_unsupported)
{
	static const struct example examples[] = {
		{ "cpu/event=0x3c/,cs", "cpu_event_0x3c !no hardware PMU | cs 1:3" },
		{ "armv8_pmuv3_0/event=8,name=x/u", "x !no hardware PMU" },
		{ "power/energy-pkg/",
		  "power_energy_pkg system !this machine has no PMU named power" },
		{ "imc/cas_count_read,name=x/", "x system !this machine has no PMU named imc" },
		{ "i915/rc6-residency,name=x/", "x !this machine has no PMU named i915" },
		{ "slots,topdown-retiring",
		  "slots !no hardware PMU | topdown_retiring !no hardware PMU" },
		{ "ex_ret_instr,cpu_cycles",
		  "ex_ret_instr !no hardware PMU | cpu_cycles !no hardware PMU" },
		{ "msr/aperf/", "msr_aperf !msr has no event or term \"aperf\" on this machine" },
		{ "kvm:kvm_exit", "kvm_kvm_exit !this kernel has no such tracepoint" },
		{ 0 },
	};

	check_examples(machine_without_pmu(), examples);
	ck_assert_str_eq(events_as_text(machine_server(), "cpu_atom/event=1/"),
			 "cpu_atom_event_1 !this machine has no PMU named cpu_atom");
}

START_TEST(a_name_that_is_much_like_one_here_can_be_another_machines)
{
	static const char *const lists[] = {
		"syscalls:sys_enter_dup2",
		"syscalls:sys_enter_poll",
		"syscalls:sys_enter_open",
		"msr/mperf/",
		"uncore_imc_13/event=1/",
		"uncore_qpi/event=1/",
		"cpu/frontend=0x11/",
		"cpu/umask=0x1ff/",
		"imc/umask=0xc817fe01/",
		"cpu/l3d_cache/",
		"power/energy-ram/",
		"cpu_atom/event=slots/",
		"cpa_cycles",
	};
	const char *sysfs = machine_server();

	folder_put("syscalls:sys_enter_dup3\nsyscalls:sys_enter_ppoll\nsyscalls:sys_enter_openat",
		   "kernel/tracing/available_events");
	pmu_put("msr", "events/aperf", "event=1");
	pmu_put("uncore_upi_0", "type", "50");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		assert_has(events_as_text(sysfs, lists[i]), " !");
}

START_TEST(slots_leads_the_top_down_events)
{
	static const struct example examples[] = {
		{ "cs,{r1,share,slots},faults",
		  "cs 1:3 | slots^1 4:400 | r1^1 4:1 | share^1 4:8100 | faults 1:2" },
		{ "share,{cs,faults},r8000,slots",
		  "slots^0 4:400 | share^0 4:8100 | r8000^0 4:8000 | "
		  "cs^3 1:3 | faults^3 1:2" },
		{ "{r1,share}:D", "slots^0 4:400+D | r1^0 4:1+D | share^0 4:8100" },
		{ "slots,share:u", "slots 4:400 | slots_u^1 4:400-kh | share_u^1 4:8100-kh" },
		{ "{share,r1},{slots,r2}", "slots^0 4:400 | share^0 4:8100 | r2^0 4:2 | r1^3 4:1" },
		{ "{r1,slots}", "r1^0 4:1 | slots^0 4:400" },
		{ "share,cs/name=slots/", "share !it needs slots among the events | slots 1:3" },
		{ 0 },
	};
	const char *sysfs = machine_server();

	pmu_put("cpu", "events/share", "event=0x00,umask=0x81");
	ck_assert_str_eq(events_as_text(sysfs, "share"), "share 4:8100");
	pmu_put("cpu", "events/slots", "event=0x00,umask=0x4");
	check_examples(sysfs, examples);
}

START_TEST(a_mistake_is_named)
{
	static const struct example mistakes[] = {
		{ " ,", "the list of events is empty" },
		{ "cs,cylces", "event \"cylces\": no such event; did you mean \"cycles\"?" },
		{ "cylces:u", "did you mean \"cycles\"?" },
		{ "cache_misses", "did you mean \"cache-misses\"?" },
		{ "L1-icache-stores", "no such event" },
		{ "LLC-", "no such event" },
		{ "r1ffffffffffffffff", "no such event" },
		{ "energy-pkg.scale", "no such event" },
		{ "sched:sched_swich", "no such tracepoint; did you mean \"sched:sched_switch\"?" },
		{ "sched_switch", "did you mean \"sched:sched_switch\"?" },
		{ "sched:*", "a pattern is not expanded" },
		{ "duration_time", "perf works it out" },
		{ "system_time:u", "perf works it out" },
		{ "mem:0x1000", "a breakpoint is not counted" },
		{ "cycles:p", "\":p\" is not made of the modifiers" },
		{ "cycles:", "\":\" is not made of the modifiers" },
		{ "sched:sched_switch:x", "\":x\" is not made of the modifiers" },
		{ "msr/tsc/x", "\":x\" is not made of the modifiers" },
		{ "{cs}:x", "\":x\" is not made of the modifiers" },
		{ "cpu/event=1", "its closing \"/\" is missing" },
		{ "cpu/event=0x1000/", "\"event\" is at most 0xfff on cpu" },
		{ "cpu/umask=-1/", "umask=-1 is not a number" },
		{ "cpu/config=0x10000000000000000/", "is not a number of up to 64 bits" },
		{ "cpu_atom/event=0x3g/", "event=0x3g is not a number" },
		{ "i915/config=1,gt=one/", "gt=one is not a number" },
		{ "cpu/evnet=1/", "cpu has no event or term \"evnet\"; did you mean \"event\"?" },
		{ "power/energy-pgk/", "did you mean \"energy-pkg\"?" },
		{ "uncore_imx/event=1/", "did you mean \"uncore_imc\"?" },
		{ "cpu/event=1,event=2/", "\"event\" is given twice" },
		{ "cpu/event=1,,edge/", "a term has no name" },
		{ "cpu/name/", "\"name\" has no value" },
		{ "cpu/name=-/", "needs a letter or a digit" },
		{ "cpu/perido=9/", "did you mean \"period\"?" },
		{ "no-such-event", "no such event (" },
		{ "slost", "did you mean \"slots\"?" },
		{ "msr/aprf/", "did you mean \"aperf\"?" },
		{ "cstate_pgk/c6-residency/", "did you mean \"cstate_pkg\"?" },
		{ "L1_dcache_load_misses", "did you mean \"L1-dcache-load-misses\"?" },
		{ "ex_ret_instr:pp", "\":pp\" is not made of the modifiers" },
		{ "ex_ret_instr.", "no such event" },
		{ "msr/tsc,msr/aperf", "the closing \"/\" of \"msr/tsc\" is missing" },
		{ "msr/tsc msr/smi/,cs", "the closing \"/\" of \"msr/tsc\" is missing" },
		{ "cpu/event=1,edge,cpu/event=2", "of \"cpu/event=1,edge\" is missing" },
		{ "cpu/event=1,edge/pp", "\":pp\" is not made of the modifiers" },
		{ "cpu/by-mask/", "needs a value for the term \"umask\"" },
		{ "cpu/mem-loads,cpu-cycles/", "names two events" },
		{ "cpu/instructions,edge/", "takes no term such as \"edge\"" },
		{ "cycles/edge/", "takes no term but name=" },
		{ "cpu/'../type'/", "has no event or term" },
		{ "[cm]*/event=1/", "unlike PMUs" },
		{ "uprobe/config1=4096/", "uprobe is not a counter" },
		{ "cs,cs", "\"cs\" and \"cs\" both have the key cs" },
		{ "cpu-clock,cs/name=CPU.clock/", "both have the key cpu_clock" },
		{ "{}", "is empty" },
		{ "{cs,faults", "\"{cs,faults\" has no closing" },
		{ "{cs,{faults}}", "has a group in it" },
		{ "cs}", "closes no group" },
		{ "{cs}u", "\"u\" follows a group" },
		{ "{cs,faults:D}", "pinned as a whole" },
		{ "{cycles,energy-pkg}", "cannot be grouped with \"cycles\"" },
		{ "cs/name=\x1b/", "has the byte 0x1b" },
	};
	const char *sysfs = machine_server();

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		const char *text = events_as_text(sysfs, mistakes[i].list);

		ck_assert_msg(skip_prefix(text, "wrong: ") && strstr(text, mistakes[i].expected),
			      "%s gave %s", mistakes[i].list, text);
	}
}

START_TEST(the_limits_are_reached_and_then_refused)
{
	const char *sysfs = machine_server();
	char list[1024], *end = list;

	for (int i = 0; i < EVENTS_MAX; i++)
		end += sprintf(end, "r%d,", i);
	assert_has(events_as_text(sysfs, list), "| r63 4:63");
	sprintf(end, "cs");
	assert_has(events_as_text(sysfs, list), "more than 64 events, from \"cs\" on");

	sprintf(list, "cs/name=%0246d/", 7);
	assert_has(events_as_text(sysfs, list), "07 1:3");
	sprintf(list, "cs/name=%0247d/", 7);
	assert_has(events_as_text(sysfs, list), "longer than 255 bytes");
	sprintf(list, "{cs/name=%0246d/}:u", 7);
	assert_has(events_as_text(sysfs, list), "longer than 255 bytes");
}

START_TEST(a_fault_in_sysfs_is_not_blamed_on_the_user)
{
	const char *sysfs = machine_server();

	pmu_put("power", "events/energy-pkg.scale", "nan");
	assert_has(events_as_text(sysfs, "energy-pkg"), "failed: ");
	pmu_put("cpu", "format/edge", "config:64");
	assert_has(events_as_text(sysfs, "cpu/edge/"), "failed: ");
	pmu_put("uncore_imc_3", "events/cas_count_read.unit", "GiB");
	assert_has(events_as_text(sysfs, "cas_count_read"), "different units");
	pmu_put("odd", "type", "none");
	ck_assert_str_eq(events_as_text(sysfs, "cs"), "cs 1:3");
}

START_TEST(tracefs_is_sought_and_its_absence_has_a_cure)
{
	const char *sysfs = folder_new();

	assert_has(events_as_text(sysfs, "a:b"),
		   "failed: event \"a:b\": tracefs is not mounted (run: mount");
	folder_put("7", "kernel/debug/tracing/events/a/b/id");
	ck_assert_str_eq(events_as_text(sysfs, "a:b"), "a_b 2:7");
}

START_TEST(an_unreadable_tracefs_has_a_cure)
{
	const char *sysfs = machine_without_pmu(), *text;
	char path[PATH_MAX];
	uid_t user = geteuid();

	snprintf(path, sizeof(path), "%s/kernel/tracing", sysfs);
	ck_assert_int_eq(chmod(path, 0), 0);
	ck_assert_int_eq(seteuid(user ?: 65534), 0);
	text = events_as_text(sysfs, "sched:sched_switch");
	ck_assert(seteuid(user) == 0 && chmod(path, 0755) == 0);
	assert_has(text, "failed: ");
	assert_has(text, "CAP_DAC_READ_SEARCH");
}

START_TEST(the_events_pass_whole_from_the_helper)
{
	const char *list = "{sched:sched_switch:k,cycles},energy-pkg,msr/smi/,cpu-wait";
	CLEANUP(event_specs_free) struct event_specs *sent = parse(machine_hybrid(), list);
	CLEANUP(event_specs_free) struct event_specs *got = NULL;
	auto_fclose FILE *file = tmpfile();

	specs_file_write(file, sent);
	rewind(file);
	got = specs_file_read(file);
	ck_assert_uint_eq(got->count, 5);
	for (size_t i = 0; i < sent->count; i++) {
		const struct event_spec *a = &sent->specs[i], *b = &got->specs[i];

		ck_assert_mem_eq(&a->event, &b->event, sizeof(a->event));
		ck_assert_pstr_eq(a->group, b->group);
		ck_assert(a->part_count == b->part_count && a->leader == b->leader);
		for (size_t part = 0; part < a->part_count; part++)
			ck_assert_mem_eq(&a->parts[part], &b->parts[part], sizeof(*a->parts));
	}
	ck_assert_int_eq(ftruncate(fileno(file), ftell(file) - 1), 0);
	rewind(file);
	ck_assert_ptr_null(specs_file_read(file));
}

static const struct {
	const char *(*machine)(void);
	const char *event;
	int failure;
	const char *reason;
} refusals[] = {
	{ machine_without_pmu, "cycles", -ENOENT, "no hardware PMU" },
	{ machine_without_pmu, "LLC-loads", -EINVAL, "no hardware PMU" },
	{ machine_without_pmu, "cpu/event=1/", -ENOENT, "no hardware PMU" },
	{ machine_without_pmu, "cgroup-switches", -ENOENT, "Linux 5.13" },
	{ machine_without_pmu, "cs", -EACCES, "CAP_PERFMON" },
	{ machine_without_pmu, "tsc:u", -EINVAL, "modifiers" },
	{ machine_server, "bus-cycles", -ENOENT, "does not have this event" },
	{ machine_server, "{cycles}", -EINVAL, "more counters than there are" },
	{ machine_server, "cycles", -EMFILE, "ulimit -n" },
};

START_TEST(the_kernels_refusal_is_explained)
{
	struct event_sources sources = { .sysfs = refusals[_i].machine() };
	CLEANUP(event_specs_free)
	struct event_specs *specs = parse(sources.sysfs, refusals[_i].event);
	struct event_spec *spec = &specs->specs[0];

	event_explain_failure(spec, &sources, refusals[_i].failure, spec->event.unsupported);
	assert_has(spec->event.unsupported, refusals[_i].reason);
}

static int print_entry(void *out, const struct listed_event *entry)
{
	return streq(entry->kind, "pmu") ? fprintf(out, "%s ", entry->name) : 0;
}

START_TEST(the_listing_has_each_usable_name_once)
{
	struct event_sources sources = { .sysfs = machine_server() };
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;
	char names[1024];
	FILE *out = fmemopen(names, sizeof(names), "w");

	ck_assert_int_eq(event_lookup_new(&sources, &lookup, NULL), 0);
	ck_assert_int_ge(event_listing_each(lookup, NULL, print_entry, out, NULL), 0);
	fclose(out);
	ck_assert_str_eq(names, "cpu/cpu-cycles/ cpu/mem-loads/ msr/tsc/ power/energy-pkg/ "
				"uncore_imc/cas_count_read/ ");
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_test(tests, each_kind_of_name_is_encoded);
	tcase_add_test(tests, terms_fill_the_bits_that_the_format_names);
	tcase_add_test(tests, modifiers_apply_to_events_and_to_groups);
	tcase_add_test(tests, both_kinds_of_core_count_under_one_key);
	tcase_add_test(tests, a_core_that_is_offline_gets_generic_events_whatever_its_kind);
	tcase_add_test(tests, each_of_512_cpus_has_exactly_one_part);
	tcase_add_loop_test(tests, an_uncore_event_has_a_part_for_each_box, 0, 5);
	tcase_add_test(tests, energy_is_in_joules_and_for_the_system_only);
	tcase_add_test(tests, what_only_this_machine_lacks_is_unsupported);
	tcase_add_test(tests, a_name_that_is_much_like_one_here_can_be_another_machines);
	tcase_add_test(tests, slots_leads_the_top_down_events);
	tcase_add_test(tests, a_mistake_is_named);
	tcase_add_test(tests, the_limits_are_reached_and_then_refused);
	tcase_add_test(tests, a_fault_in_sysfs_is_not_blamed_on_the_user);
	tcase_add_test(tests, tracefs_is_sought_and_its_absence_has_a_cure);
	tcase_add_test(tests, an_unreadable_tracefs_has_a_cure);
	tcase_add_test(tests, the_events_pass_whole_from_the_helper);
	tcase_add_loop_test(tests, the_kernels_refusal_is_explained, 0, ARRAY_SIZE(refusals));
	tcase_add_test(tests, the_listing_has_each_usable_name_once);
}
