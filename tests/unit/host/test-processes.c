/* SPDX-License-Identifier: MIT */
/* What is hard to bring about on a real kernel. test_process_list.py has the rest. */
#include <fcntl.h>

#include "../../fixtures/machines.h"
#include "../../fixtures/unit.h"
#include "host/process-status.h"
#include "host/processes.h"

static const char *folder;
static unsigned version;

static void put_status(int pid, int tgid, const char *state, int threads)
{
	char text[256];

	snprintf(text, sizeof(text),
		 "Name:\tp%d\nState:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t1\nThreads:\t%d", pid, state,
		 tgid, pid, threads);
	folder_put(text, "proc/%d/status", pid);
}

static void make_host(void)
{
	folder = folder_new();
	version = 2;
	for (int pid = 10; pid < 14; pid++)
		put_status(pid, pid, "S", 1);
	put_status(1, 1, "S", 1);
	folder_put("1", "cgroup/cgroup.procs");
}

/* "PID CGROUP;" for each process, or the error. */
static const char *list(const char *path, int expected)
{
	static struct error error;
	static char text[1024];
	CLEANUP(process_table_free) struct process_table *table = NULL;
	char directory[PATH_MAX], *end = text;
	auto_close int fd = -1;

	snprintf(directory, sizeof(directory), "%s/cgroup", folder);
	fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	snprintf(directory, sizeof(directory), "%s/proc", folder);
	ck_assert_int_eq(processes_list(&(struct cgroup_root){ .fd = fd, .version = version },
					directory, path, &table, &error),
			 expected);
	*end = '\0';
	for (size_t i = 0; table && i < table->count; i++)
		end += sprintf(end, "%d %s;", table->processes[i].pid, table->processes[i].cgroup);
	return table ? text : error.text;
}

START_TEST(a_subtree_is_listed_by_pid_with_printed_paths)
{
	folder_put("13\n10", "cgroup/a%%/cgroup.procs");
	folder_put("12", "cgroup/a%%/\xff/cgroup.procs");
	folder_put("11", "cgroup/b/cgroup.procs");
	ck_assert_str_eq(list("/", 0), "1 /;10 /a%25;11 /b;12 /a%25/%FF;13 /a%25;");
	ck_assert_str_eq(list("/a%25/", 0), "10 /a%25;12 /a%25/%FF;13 /a%25;");
}

START_TEST(a_process_met_twice_has_one_row)
{
	folder_put("10\n11\n10", "cgroup/a/cgroup.procs");
	folder_put("10", "cgroup/a/b/cgroup.procs");
	ck_assert_str_eq(list("/a", 0), "10 /a;11 /a;");
}

START_TEST(what_is_gone_or_out_of_sight_has_no_row)
{
	put_status(20, 20, "X", 0);
	put_status(21, 21, "Z", 1);
	put_status(22, 22, "Z", 2);
	put_status(23, 10, "S", 2);
	folder_put("0\n19\n20\n21\n22\n23\n0", "cgroup/a/cgroup.procs");
	folder_put("", "cgroup/a/removed/other");
	ck_assert_str_eq(list("/a", 0), "22 /a;");
}

START_TEST(hidden_processes_are_not_taken_for_gone)
{
	folder = folder_new();
	folder_put("", "proc/uptime");
	folder_put("10", "cgroup/cgroup.procs");
	assert_has(list("/", -EACCES), "/proc hides process 10");
}

START_TEST(version_1_cannot_be_listed_from_a_pid_namespace)
{
	folder_put("", "proc/self/ns/pid");
	ck_assert_str_eq(list("/", 0), "1 /;");
	version = 1;
	assert_has(list("/", -EOPNOTSUPP), "--pid=host");
}

START_TEST(a_wrong_path_is_named)
{
	assert_has(list("/nothing", -ENOENT), "no cgroup /nothing");
	assert_has(list("/cgroup.procs", -ENOENT), "no cgroup");
	assert_has(list("/%zz", -EINVAL), "\"/%zz\"");
	assert_has(list("/../cgroup", -ENOENT), "no cgroup /../cgroup");
}

START_TEST(a_status_reads_the_same_however_it_is_cut)
{
	auto_free char *text = NULL;
	int size = asprintf(&text,
			    "Name:\t\\nPPid:\t9 \\\\n)\nTgid:\t77\nPPid:\t5\nGroups:\t%20000d\n"
			    "Threads:\t5000\nPPid:\t6\n",
			    1);

	for (int round = 0; round < 100; round++) {
		struct status_parser parser = { 0 };

		for (size_t done = 0, piece; done < (size_t)size; done += piece) {
			piece = 1 + random_below(MIN(size - done, round % 2 ? 8U : 4096U));
			status_parser_feed(&parser, text + done, piece);
		}
		ck_assert_str_eq(parser.process.comm, "\nPPid:\t9 \\n)");
		ck_assert_int_eq(parser.process.pid, 77);
		ck_assert_int_eq(parser.process.ppid, 5);
		ck_assert_uint_eq(parser.process.threads, 5000);
	}
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, folders_setup, folders_teardown);
	tcase_add_checked_fixture(tests, make_host, NULL);
	tcase_add_test(tests, a_subtree_is_listed_by_pid_with_printed_paths);
	tcase_add_test(tests, a_process_met_twice_has_one_row);
	tcase_add_test(tests, what_is_gone_or_out_of_sight_has_no_row);
	tcase_add_test(tests, hidden_processes_are_not_taken_for_gone);
	tcase_add_test(tests, version_1_cannot_be_listed_from_a_pid_namespace);
	tcase_add_test(tests, a_wrong_path_is_named);
	tcase_add_test(tests, a_status_reads_the_same_however_it_is_cut);
}
