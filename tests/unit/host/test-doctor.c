/* SPDX-License-Identifier: MIT */
#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "doctor/findings.h"

static struct doctor_facts facts;
static struct config config;
static struct diagnosis diagnosis;
static const char *folder; /* both /sys and /proc */

static void make_healthy_host(void)
{
	folder = machine_hybrid();
	folder_put("6.1.0-18-amd64", "sys/kernel/osrelease");
	folder_put("2", "sys/kernel/perf_event_paranoid");
	folder_put("1", "sys/kernel/nmi_watchdog");
	folder_put("", "kernel/btf/vmlinux");
	folder_put("none [integrity] confidentiality", "kernel/security/lockdown");
	facts = (struct doctor_facts){
		.cap_perfmon = true,
		.cap_bpf = true,
		.bpf_built = true,
		.counters = { .total = 6, .free = 5, .needed = 2 },
		.cpus.bits[0] = 0xff,
		.cgroup_version = 2,
		.events = 8,
		.countable_events = 8,
		.guest_events = 4,
	};
	config = (struct config){ .engine = "auto", .socket = "/run/x.sock" };
}

/* Returns the engine. Whatever the host, all that is wrong must come with a cure. */
static const char *diagnose(void)
{
	facts.core_pmus[0] = facts.tracefs_error.text[0] = '\0';
	doctor_read_files(folder, folder, &facts);
	doctor_diagnose(&facts, &config, &diagnosis);
	for (size_t i = 0; i < diagnosis.count; i++)
		ck_assert(!diagnosis.findings[i].cure ==
			  (diagnosis.findings[i].severity == FINDING_OK));
	return diagnosis.engine;
}

/* `words` are sought in the message and in the cure. */
static void expect(const char *check, enum severity severity, const char *words)
{
	for (size_t i = 0; i < diagnosis.count; i++) {
		const struct finding *finding = &diagnosis.findings[i];

		if (!streq(finding->check, check))
			continue;
		ck_assert_msg(finding->severity == severity &&
				      (strstr(finding->message.text, words) ||
				       strstr(finding->cure ?: "", words)),
			      "%s is %d: %s", check, finding->severity, finding->message.text);
		return;
	}
	ck_abort_msg("nothing was found about %s", check);
}

static bool is_mentioned(const char *check)
{
	diagnose();
	for (size_t i = 0; i < diagnosis.count; i++)
		if (streq(diagnosis.findings[i].check, check))
			return true;
	return false;
}

START_TEST(a_healthy_host_has_nothing_to_mend)
{
	ck_assert_pstr_eq(diagnose(), "bpf");
	for (size_t i = 0; i < diagnosis.count; i++)
		ck_assert_int_eq(diagnosis.findings[i].severity, FINDING_OK);
	expect("pmu", FINDING_OK, "cpu_atom and cpu_core");
	expect("counters", FINDING_OK, "5 of 6");
	expect("lockdown", FINDING_OK, "integrity");
}

START_TEST(a_bare_host_runs_with_warnings)
{
	folder = folder_new();
	facts.bpf_failure = -ESRCH;
	ck_assert_pstr_eq(diagnose(), "ring");
	expect("pmu", FINDING_WARN, "no hardware PMU");
	expect("btf", FINDING_WARN, "CONFIG_DEBUG_INFO_BTF");
	expect("tracefs", FINDING_WARN, "mount -t tracefs");
}

START_TEST(too_few_counters_point_to_the_watchdog)
{
	facts.counters.free = 2;
	diagnose();
	expect("counters", FINDING_OK, "need 2");
	expect("nmi_watchdog", FINDING_OK, "on");
	facts.counters.free = 1;
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("counters", FINDING_WARN, "scaled");
	expect("nmi_watchdog", FINDING_WARN, "kernel.nmi_watchdog=0");
	facts.counters.free = 0;
	diagnose();
	expect("counters", FINDING_WARN, "starved");
}

START_TEST(a_denial_is_traced_to_its_cause)
{
	facts.perf_failure = -EACCES;
	ck_assert_ptr_null(diagnose());
	expect("kernel", FINDING_FAIL, "seccomp");
	expect("capabilities", FINDING_OK, "+CAP_PERFMON");

	folder_put("3", "sys/kernel/perf_event_paranoid");
	ck_assert_ptr_null(diagnose());
	expect("kernel", FINDING_OK, "6.1.0");
	expect("perf_event_paranoid", FINDING_FAIL, "CAP_SYS_ADMIN");

	folder_put("2", "sys/kernel/perf_event_paranoid");
	facts.cap_perfmon = false;
	ck_assert_ptr_null(diagnose());
	expect("perf_event_paranoid", FINDING_OK, "CAP_PERFMON");
	expect("capabilities", FINDING_FAIL, "grant CAP_PERFMON");
}

START_TEST(auto_falls_back_from_engine_to_engine)
{
	facts.cap_bpf = false;
	facts.bpf_failure = -EPERM;
	ck_assert_pstr_eq(diagnose(), "ring");
	expect("engine_bpf", FINDING_WARN, "grant CAP_BPF");

	facts.cgroup_switches_failure = -ENOENT;
	ck_assert_pstr_eq(diagnose(), "native");
	expect("engine_ring", FINDING_WARN, "5.13");

	error_format(&facts.perf_event_error, "perf_event is on v1");
	ck_assert_ptr_null(diagnose());
	expect("engine_native", FINDING_FAIL, "perf_event is on v1");
}

START_TEST(a_program_that_the_kernel_rejects_is_no_denial)
{
	facts.bpf_failure = error_set(&facts.bpf_error, -EINVAL, "the verifier said no");
	ck_assert_pstr_eq(diagnose(), "ring");
	expect("engine_bpf", FINDING_WARN, "the verifier said no");
}

START_TEST(a_named_engine_has_no_fallback)
{
	config.engine = "native";
	ck_assert_pstr_eq(diagnose(), "native");
	config.engine = "bpf";
	facts.bpf_built = false;
	ck_assert_ptr_null(diagnose());
	expect("engine_bpf", FINDING_FAIL, "--disable-bpf");
	expect("engine_ring", FINDING_OK, "can run");
}

START_TEST(releases_are_compared_by_number)
{
	folder_put("5.4.0-150-generic", "sys/kernel/osrelease");
	diagnose();
	expect("kernel", FINDING_WARN, "5.10");
	folder_put("5.10.0-28-amd64", "sys/kernel/osrelease");
	diagnose();
	expect("kernel", FINDING_OK, "5.10.0");
	folder_put("10.0.1", "sys/kernel/osrelease");
	diagnose();
	expect("kernel", FINDING_OK, "10.0.1");
}

START_TEST(lockdown_and_hidepid_are_noticed)
{
	folder_put("none integrity [confidentiality]", "kernel/security/lockdown");
	folder_put("proc /proc proc rw 0 0\nproc /proc proc rw,hidepid=invisible 0 0",
		   "self/mounts");
	diagnose();
	expect("lockdown", FINDING_WARN, "lockdown=integrity");
	expect("proc", FINDING_WARN, "gid=");
}

START_TEST(one_countable_event_is_enough)
{
	facts.countable_events = 1;
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("events", FINDING_WARN, "1 of 8");
	facts.countable_events = 0;
	ck_assert_ptr_null(diagnose());
	expect("events", FINDING_FAIL, "cgperfctl events");
}

START_TEST(names_that_only_root_may_read_need_a_capability)
{
	config.names_root = "/";
	error_format(&facts.name_sources, "Docker");
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("names", FINDING_WARN, "CAP_DAC_READ_SEARCH");
	facts.cap_dac_read_search = true;
	diagnose();
	expect("names", FINDING_OK, "found Docker");
}

START_TEST(a_mediated_pmu_is_warned_of_while_events_count_in_guests)
{
	const char *module = _i ? "kvm_amd" : "kvm_intel";

	folder_put("N", "module/%s/parameters/enable_mediated_pmu", module);
	ck_assert(!is_mentioned("mediated_pmu"));
	folder_put("Y", "module/%s/parameters/enable_mediated_pmu", module);
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("mediated_pmu", FINDING_WARN, "cycles:H");
	facts.guest_events = 0;
	diagnose();
	expect("mediated_pmu", FINDING_OK, "is on");
}

START_TEST(overhead_is_a_number_only_if_it_was_measured)
{
	ck_assert(!is_mentioned("overhead") && !is_mentioned("reads"));
	facts.overhead = (struct overhead_sample){ .cpu_ns = 8 * NS_PER_S, .switches = 16000 };
	diagnose();
	expect("overhead", FINDING_OK, "too quiet");
	facts.overhead.hooks_ns = 12 * NS_PER_MS;
	diagnose();
	expect("overhead", FINDING_OK, "0.15% of the CPUs' time, at 2000 switches");
	facts.overhead.hooks_ns = 480 * NS_PER_MS;
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("overhead", FINDING_WARN, "6%");
}

START_TEST(slow_reads_cost_either_time_or_exactness)
{
	facts.overhead =
		(struct overhead_sample){ .slowest_event = "cycles", .slowest_read_ns = 90 };
	diagnose();
	expect("reads", FINDING_OK, "cycles takes 90 ns");
	facts.overhead.slow_reads = true;
	diagnose();
	expect("reads", FINDING_WARN, "nothing limits");
	facts.overhead.limit = 0.01;
	diagnose();
	expect("reads", FINDING_WARN, "past 1% of a CPU");
}

START_TEST(isolated_cpus_are_warned_of_if_they_are_counted)
{
	folder_put("", "devices/system/cpu/isolated");
	folder_put("(null)", "devices/system/cpu/nohz_full");
	ck_assert(!is_mentioned("isolated_cpus"));
	folder_put("2-3,100", "devices/system/cpu/isolated");
	folder_put("3-4", "devices/system/cpu/nohz_full");
	folder_put("7", "fs/cgroup/cpuset.cpus.isolated");
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("isolated_cpus", FINDING_WARN, "CPUs 2-4,7 are");
	expect("isolated_cpus", FINDING_WARN, "the others are 0-1,5-6");
	facts.cpus.bits[0] = 0x63;
	diagnose();
	expect("isolated_cpus", FINDING_OK, "left alone");
}

START_TEST(throttling_is_judged_by_the_setting_that_the_kernel_obeys)
{
	folder_put("1000000", "sys/kernel/sched_rt_period_us");
	folder_put("950000", "sys/kernel/sched_rt_runtime_us");
	ck_assert(!is_mentioned("realtime"));
	folder_put(_i ? "-1" : "1000000", "sys/kernel/sched_rt_runtime_us");
	ck_assert_pstr_eq(diagnose(), "bpf");
	expect("realtime", FINDING_WARN, "kernel.sched_rt_runtime_us");

	folder_put("6.12.0", "sys/kernel/osrelease");
	folder_put("50000000", "kernel/debug/sched/fair_server/cpu0/runtime");
	folder_put("0", "kernel/debug/sched/fair_server/cpu1/runtime");
	folder_put("0", "devices/system/cpu/online");
	ck_assert(!is_mentioned("realtime"));
	folder_put("0-1", "devices/system/cpu/online");
	diagnose();
	expect("realtime", FINDING_WARN, "fair_server");
}

static void put_thread(int tid, const char *name_and_state, int policy)
{
	char text[256], *end = text + sprintf(text, "%d %s", tid, name_and_state);

	for (int field = 4; field <= 52; field++)
		end += sprintf(end, " %d", field == 41 ? policy : field);
	folder_put(text, "10/task/%d/stat", tid);
}

START_TEST(only_a_running_real_time_thread_is_a_spinner)
{
	folder_put("-1", "sys/kernel/sched_rt_runtime_us");
	put_thread(10, "(ordinary) R", 0);
	put_thread(11, "(a) R 1 1) S", 1);
	folder_put("12 (cut short) R 1", "10/task/12/stat");
	diagnose();
	expect("realtime", FINDING_WARN, "none is in sight");
	put_thread(13, "(a) S\n) R", 2);
	diagnose();
	expect("realtime", FINDING_WARN, "thread 13 holds CPU 39");
	expect("events", FINDING_WARN, "none was tried");
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_checked_fixture(tests, make_healthy_host, NULL);
	tcase_add_test(tests, names_that_only_root_may_read_need_a_capability);
	tcase_add_test(tests, a_healthy_host_has_nothing_to_mend);
	tcase_add_test(tests, a_bare_host_runs_with_warnings);
	tcase_add_test(tests, too_few_counters_point_to_the_watchdog);
	tcase_add_test(tests, a_denial_is_traced_to_its_cause);
	tcase_add_test(tests, auto_falls_back_from_engine_to_engine);
	tcase_add_test(tests, a_program_that_the_kernel_rejects_is_no_denial);
	tcase_add_test(tests, a_named_engine_has_no_fallback);
	tcase_add_test(tests, releases_are_compared_by_number);
	tcase_add_test(tests, lockdown_and_hidepid_are_noticed);
	tcase_add_test(tests, one_countable_event_is_enough);
	tcase_add_loop_test(tests, a_mediated_pmu_is_warned_of_while_events_count_in_guests, 0, 2);
	tcase_add_test(tests, overhead_is_a_number_only_if_it_was_measured);
	tcase_add_test(tests, slow_reads_cost_either_time_or_exactness);
	tcase_add_test(tests, isolated_cpus_are_warned_of_if_they_are_counted);
	tcase_add_loop_test(tests, throttling_is_judged_by_the_setting_that_the_kernel_obeys, 0, 2);
	tcase_add_test(tests, only_a_running_real_time_thread_is_a_spinner);
}
