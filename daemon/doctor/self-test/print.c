/* SPDX-License-Identifier: MIT */
#include "doctor/self-test/print.h"

#include "common/util.h"

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static json_int_t number_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static void print_heading(const json_t *report)
{
	static const char *const texts[] = { "version", "kernel", "cpu", "hypervisor", "engine" };
	const json_t *counters = json_object_get(report, "counters"), *item;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(texts); i++)
		printf("%-12s%s\n", texts[i], text_of(report, texts[i]));
	printf("%-12sversion %lld\n", "cgroups", number_of(report, "cgroup_version"));
	printf("%-12s%lld\n%-11s", "cpus", number_of(report, "cpus"), "pmus");
	json_array_foreach(json_object_get(report, "pmus"), i, item)
		printf(" %s", json_string_value(item));
	putchar('\n');
	json_array_foreach(counters, i, item)
		printf("%-12s%lld of %lld general ones are free on CPU %lld\n", "counters",
		       number_of(item, "free"), number_of(item, "total"), number_of(item, "cpu"));
	if (number_of(report, "unseen_switches"))
		printf("%-12s%lld were hidden from the hooks\n", "switches",
		       number_of(report, "unseen_switches"));
	json_array_foreach(json_object_get(report, "warnings"), i, item)
		printf("%-12s%s\n", "warning", json_string_value(item));
}

static void print_test(const json_t *test)
{
	const char *status = text_of(test, "status");
	json_int_t least = number_of(test, "expected_min"), most = number_of(test, "expected_max");
	char cpu[24] = "";

	if (json_object_get(test, "cpu"))
		snprintf(cpu, sizeof(cpu), "%lld", number_of(test, "cpu"));
	printf("%-4s  %-17s  %-6s  %3s  ", streq(status, "fail") ? "FAIL" : status,
	       text_of(test, "name"), text_of(test, "cgroup"), cpu);
	if (streq(status, "skip")) {
		puts(text_of(test, "reason"));
		return;
	}
	printf("%11lld  %lld", number_of(test, "measured"), least);
	if (most != least)
		printf(" to %lld", most);
	puts(json_is_true(json_object_get(test, "scaled")) ? " (scaled)" : "");
}

size_t count_tests(const json_t *report, const char *status)
{
	const json_t *test;
	size_t i, count = 0;

	json_array_foreach(json_object_get(report, "tests"), i, test)
		count += streq(text_of(test, "status"), status);
	return count;
}

void print_report(const json_t *report)
{
	const json_t *test;
	size_t i;

	print_heading(report);
	printf("\n%-4s  %-17s  %-6s  %3s  %11s  %s\n", "", "TEST", "CGROUP", "CPU", "MEASURED",
	       "EXPECTED");
	json_array_foreach(json_object_get(report, "tests"), i, test)
		print_test(test);
	printf("\n%zu right, %zu wrong, %zu skipped.\n", count_tests(report, "pass"),
	       count_tests(report, "fail"), count_tests(report, "skip"));
	if (count_tests(report, "redo") > 0)
		puts("Each \"redo\" was a wrong answer, after which its workload was run again.");
}
