/* SPDX-License-Identifier: MIT */
/* The busiest processes of several intervals, merged. */
#include "../../fixtures/replies.h"

static void ran(struct process_time process)
{
	struct interval *interval = sample->open;
	size_t count = interval->process_count;

	/* At each power of two, since ASan copies at every realloc(). */
	if (!(count & (count - 1)))
		interval->processes =
			reallocarray(interval->processes, 2 * count + 1, sizeof(process));
	ck_assert_ptr_nonnull(interval->processes);
	interval->processes[interval->process_count++] = process;
}

static void tick(void)
{
	sample->open->has_processes = true;
	sample_tick(sample);
}

/* Each as PID:COMM:NS, and then the rest's time, which is checked to make up the whole. */
static const char *listed(const char *target)
{
	static struct error list;
	json_auto_t *reply = load(encoded(target));
	json_t *processes = json_object_get(reply, "processes");
	uint64_t sum = count_in(json_object_get(reply, "rest"), "delta", "cpu_clock");

	error_format(&list, "%u", (unsigned)sum);
	for (size_t i = json_array_size(processes); i-- > 0;) {
		json_t *process = json_array_get(processes, i);

		sum += count_in(process, "delta", "cpu_clock");
		error_prepend(&list, "%d:%s:%u ",
			      (int)json_integer_value(json_object_get(process, "pid")),
			      json_string_value(json_object_get(process, "comm")),
			      (unsigned)count_in(process, "delta", "cpu_clock"));
	}
	ck_assert_uint_eq(sum, count_in(reply, "delta", "cpu_clock"));
	return list.text;
}

static void run_a_build(void)
{
	uint32_t build = sample_add(sample, SLOT_ROOT, "build.service");
	uint32_t web = sample_add(sample, SLOT_ROOT, "web");

	sample_run(sample, build, 0, 1000, 0);
	sample_run(sample, web, 1, 100, 0);
	ran((struct process_time){ build, 7, 6, 0, 1, 300, "ld\x1b" });
	ran((struct process_time){ build, 8, 6, 1, 1, 50, "cc1" });
	ran((struct process_time){ build, 0, 0, 40, 0, 500, "cc1" });
	ran((struct process_time){ web, 9, 1, 0, 1, 90, "sh" });
	tick();
	sample_run(sample, build, 0, 1000, 0);
	sample_run(sample, web, 1, 100, 0);
	ran((struct process_time){ build, 7, 1, 1, 1, 400, "ld\x1b" });
	ran((struct process_time){ build, 8, 6, 1, 2, 40, "cc1" });
	ran((struct process_time){ build, 9, 1, 0, 1, 30, "sh" });
	ran((struct process_time){ web, 9, 1, 0, 1, 80, "php" });
	sample_remove(sample, build);
	tick();
	tick();
}

static const struct {
	const char *target, *expected;
} lists[] = {
	{ "/v1/processes?since=0",
	  "7:ld%1B:700 0:cc1:500 9:sh:90 9:php:80 8:cc1:50 8:cc1:40 9:sh:30 710" },
	{ "/v1/processes?since=0&top=2", "7:ld%1B:700 0:cc1:590 9:sh:90 0:php:80 740" },
	{ "/v1/processes?since=0&cgroup=/web", "9:sh:90 9:php:80 30" },
	{ "/v1/processes?at=1700000001&label=unit=b*", "0:cc1:500 7:ld%1B:300 8:cc1:50 150" },
	{ "/v1/processes?window=1s", "0" },
};

START_TEST(processes_are_told_apart_and_add_up)
{
	run_a_build();
	ck_assert_str_eq(listed(lists[_i].target), lists[_i].expected);
}

START_TEST(a_process_keeps_its_first_parent_and_the_others_their_exits)
{
	run_a_build();
	assert_member("/v1/processes?since=0&top=1", "processes",
		      "[{'pid': 7, 'ppid': 6, 'comm': 'ld%1B', 'cgroup': '/build.service', "
		      "'exited': true,"
		      "  'labels': {'unit': 'build.service'}, 'delta': {'cpu_clock': 700}},"
		      " {'pid': null, 'ppid': null, 'comm': 'cc1', 'cgroup': '/build.service', "
		      "'exits': 42,"
		      "  'labels': {'unit': 'build.service'}, 'delta': {'cpu_clock': 590}}]");
}

START_TEST(processes_never_get_more_than_their_cgroups_ran)
{
	sample_run(sample, SLOT_ROOT, 0, 100, 0);
	for (uint32_t pid = 1; pid <= 3; pid++)
		ran((struct process_time){ SLOT_ROOT, pid, .ns = 70 - pid, .comm = "a" });
	tick();
	ck_assert_str_eq(listed("/v1/processes?since=0"), "1:a:69 2:a:31 0");
}

START_TEST(past_the_limit_of_a_merge_they_are_gathered)
{
	for (uint32_t pid = 1; pid <= 100000; pid++) {
		ran((struct process_time){ SLOT_ROOT, pid, .ns = pid == 1 ? 2 : 1, .comm = "a" });
		if (pid % 20000)
			continue;
		sample_run(sample, SLOT_ROOT, 0, 20001, 0);
		tick();
	}
	ck_assert_str_eq(listed("/v1/processes?since=0&top=1"), "0:a:99999 1:a:2 4");
}

START_TEST(what_was_not_kept_is_refused)
{
	sample_tick(sample);
	assert_has(refusal("/v1/processes?window=1s", -EOPNOTSUPP), "process_history");
	assert_has(refusal("/v1/processes?window=1s&duration=1s", -EINVAL), "only the CPU time");
	assert_has(refusal("/v1/processes?cgroup=/&top=3", -EINVAL), "need a time");
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, processes_are_told_apart_and_add_up, 0, ARRAY_SIZE(lists));
	tcase_add_test(tests, a_process_keeps_its_first_parent_and_the_others_their_exits);
	tcase_add_test(tests, processes_never_get_more_than_their_cgroups_ran);
	tcase_add_test(tests, past_the_limit_of_a_merge_they_are_gathered);
	tcase_add_test(tests, what_was_not_kept_is_refused);
}
