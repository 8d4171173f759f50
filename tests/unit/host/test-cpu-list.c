/* SPDX-License-Identifier: MIT */
#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "host/cpu-list.h"

static const struct {
	const char *text;
	unsigned count, limit;
} lists[] = {
	{ "", 0, 0 },
	{ "\n", 0, 0 },
	{ "0", 1, 1 },
	{ "0-3,8\n", 5, 9 },
	{ "8 0-3, 2", 5, 9 },
	{ "63-64", 2, 65 },
	{ "0-8191", 8192, 8192 },
	{ "010", 1, 11 },
};

START_TEST(lists_read_as_the_kernel_and_people_write_them)
{
	struct cpu_list list;

	ck_assert_int_eq(cpu_list_parse(lists[_i].text, &list, NULL), 0);
	ck_assert_uint_eq(cpu_list_count(&list), lists[_i].count);
	ck_assert_uint_eq(cpu_list_limit(&list), lists[_i].limit);
}

static const char *const mistakes[] = {
	"-1",  "1-", "3-1",  "1-2-3",	     "0x1",
	"all", "+1", "8192", "0-4294967296", "99999999999999999999",
};

START_TEST(a_mistake_is_quoted_and_changes_nothing)
{
	struct cpu_list list = { .bits[0] = 4 };
	struct error error;
	char text[64];

	snprintf(text, sizeof(text), "0,%s,1", mistakes[_i]);
	ck_assert_int_eq(cpu_list_parse(text, &list, &error), -EINVAL);
	snprintf(text, sizeof(text), "\"%s\"", mistakes[_i]);
	ck_assert_ptr_nonnull(strstr(error.text, text));
	ck_assert_uint_eq(list.bits[0], 4);
}

START_TEST(a_list_longer_than_a_page_reads_back_from_a_file)
{
	static char text[5 * CPUS_MAX];
	static bool members[CPUS_MAX];
	char *end = text;
	const char *folder = folder_new();
	struct cpu_list list;

	for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++) {
		members[cpu] = cpu / 200 % 2 && random_below(2);
		if (members[cpu])
			end += sprintf(end, "%u,", cpu);
	}
	ck_assert_int_eq(cpu_list_read(&list, NULL, "%s/online", folder), -ENOENT);
	folder_put(text, "online");
	ck_assert_int_eq(cpu_list_read(&list, NULL, "%s/online", folder), 0);
	cpu_list_for_each(cpu, &list) {
		ck_assert(members[cpu]);
		members[cpu] = false;
	}
	ck_assert_ptr_null(memchr(members, true, sizeof(members)));
}

START_TEST(a_list_is_written_in_ranges_and_cut_between_them)
{
	char text[CPU_LIST_TEXT_SIZE];
	struct cpu_list list = { 0 };

	ck_assert_str_eq(cpu_list_format(&list, text), "");
	cpu_list_parse("8191,3,0-2,63-64,9", &list, NULL);
	ck_assert_str_eq(cpu_list_format(&list, text), "0-3,9,63-64,8191");
	for (unsigned cpu = 1000; cpu < CPUS_MAX; cpu++)
		cpu_list_put(&list, cpu, cpu % 3);
	cpu_list_format(&list, text);
	ck_assert_str_eq(strrchr(text, '-'), "-1070,...");
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_loop_test(tests, lists_read_as_the_kernel_and_people_write_them, 0,
			    ARRAY_SIZE(lists));
	tcase_add_loop_test(tests, a_mistake_is_quoted_and_changes_nothing, 0,
			    ARRAY_SIZE(mistakes));
	tcase_add_test(tests, a_list_longer_than_a_page_reads_back_from_a_file);
	tcase_add_test(tests, a_list_is_written_in_ranges_and_cut_between_them);
}
