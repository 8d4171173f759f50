/* SPDX-License-Identifier: MIT */
/* What `cgperfctl why` makes of the daemon's replies. */
#include <stdarg.h>

#include "../../fixtures/unit.h"
#include "why/print.h"
#include "why/suspects.h"

/* Apostrophes stand for quotes. Times are in ms, of a window of 10 s. */
#define TIME(key) "'" key "': {'unit': 'ns', 'status': 'exact'}"
#define UNSUPPORTED(key) "'" key "': {'unit': 'ns', 'status': 'unsupported', 'reason': 'needs bpf'}"
#define SOFTWARE                                                                              \
	"'long_waits': {'status': 'exact'}," TIME("cpu_clock") "," TIME("cpu_wait") "," TIME( \
		"cpu_throttled") "," TIME("io_wait")
#define PMU(status)                                                                           \
	SOFTWARE ", 'cycles': {'status': '" status "'}, 'instructions': {'status': 'exact'}," \
		 "'cache_misses': {'status': 'exact'}"
#define HEADING "'schema': 1, 'first_seq': 11, 'seq': 20, 'interval_ns': 10000000000"

#define COUNTS(ran, waited, throttled, blocked)                                            \
	"'cpu_clock': " #ran "e6, 'cpu_wait': " #waited "e6, 'cpu_throttled': " #throttled \
	"e6, 'io_wait': " #blocked "e6"
#define ROW(path, counts) "{'cgroup': '" path "', 'self': {" counts "}, 'delta': {" counts "}}"
#define V(ran, waited, throttled, blocked) ROW("/s/v", COUNTS(ran, waited, throttled, blocked))
#define WAIT(cgroup, behind, ms) "{'cgroup': '" cgroup "', 'behind': '" behind "', 'ns': " #ms "e6}"
#define BEHIND(behind, ms) WAIT("/s/v", behind, ms)

struct scene {
	const char *rows, *waits;
	const char *json, *text; /* a part of each answer */
	const char *before, *events;
};

/* Counts must be whole numbers, so "5e6" is written out. */
PRINTF(1, 2) static char *document(const char *format, ...)
{
	auto_free char *raw = NULL;
	char *json, *end;
	va_list arguments;

	va_start(arguments, format);
	ck_assert_int_ge(vasprintf(&raw, format, arguments), 0);
	va_end(arguments);
	json = end = calloc(3, strlen(raw) + 1);
	for (const char *at = raw; *at; at++) {
		if (!skip_prefix(at, "e6")) {
			*end++ = (char)(*at == '\'' ? '"' : *at);
			continue;
		}
		if (!skip_prefix(at - 2, " 0"))
			end = stpcpy(end, "000000");
		at++;
	}
	return json;
}

static struct cgperf_snapshot *snapshot_of(const char *events, const char *rows)
{
	auto_free char *json = document("{" HEADING ", 'events': {%s}, 'cgroups': [%s]}",
					events ?: SOFTWARE, rows);
	struct cgperf_snapshot *snapshot = NULL;
	struct error error;

	ck_assert_msg(cgperf_snapshot_parse(json, strlen(json), &snapshot, &error) == 0, "%s",
		      error.text);
	return snapshot;
}

static struct replies replies_of(const struct scene *scene, const char *cgroup)
{
	auto_free char *waits = document("{" HEADING ", 'waits': [%s]}", scene->waits ?: "");
	struct replies replies = {
		.cgroup = cgroup,
		.long_wait_ns = 5 * NS_PER_MS,
		.subject = snapshot_of(scene->events, scene->rows),
		.host = snapshot_of(scene->events, scene->rows),
		.before = scene->before ? snapshot_of(scene->events, scene->before) : NULL,
	};

	if (scene->waits)
		ck_assert_int_eq(cgperf_waits_parse(waits, strlen(waits), &replies.waits, NULL), 0);
	return replies;
}

static char *answer(const struct replies *replies, int (*print)(const struct findings *, FILE *))
{
	auto_findings struct findings findings = { 0 };
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	ck_assert_int_eq(findings_make(&findings, replies, 3), 0);
	ck_assert_int_eq(print(&findings, out), 0);
	fclose(out);
	return text;
}

static void check_scene(const struct scene *scene, const char *cgroup)
{
	auto_replies struct replies replies = replies_of(scene, cgroup);
	auto_free char *json = answer(&replies, print_findings_json);
	auto_free char *text = answer(&replies, print_findings_text);
	auto_free char *wanted = document("%s", scene->json);

	ck_assert_msg(strstr(json, wanted), "no %s in %s", wanted, json);
	ck_assert_msg(strstr(text, scene->text), "no \"%s\" in\n%s", scene->text, text);
	ck_assert_msg(!strstr(text, "nothing held it up") || strstr(json, "\"none\""), "%s", text);
	ck_assert_msg(!strstr(text, "nan") && strstr(text, "Not looked at: locks"), "%s", text);
}

#define NEIGHBOUR(path) "'cause':'neighbour','culprit':'" path "'"
#define CAUSE(name) "'cause':" name ",'culprit':null"
#define FIVE(parent, ms)                                                      \
	BEHIND(parent "/1", ms)                                               \
	"," BEHIND(parent "/2", ms) "," BEHIND(parent "/3/x", ms) "," BEHIND( \
		parent "/3/y", ms) "," BEHIND(parent "/4", ms)
#define LONG(count) ROW("/s/v", COUNTS(10, 99, 0, 0) ", 'long_waits': " #count)
#define WORK(ran, cycles, instructions, misses)                                                    \
	ROW("/s/v", COUNTS(ran, 0, 0, 0) ", 'cycles': " #cycles ", 'instructions': " #instructions \
					 ", 'cache_misses': " #misses)

/* clang-format off */
static const struct scene scenes[] = {
	{ .rows = V(4000, 5000, 0, 0), BEHIND("/hog", 4500) "," BEHIND("/tick", 500),
	  NEIGHBOUR("/hog"),
	  "/s/v was held up by /hog.\nIt ran for 4.00s, and lost 5.00s waiting" },
	{ .rows = V(1000, 100, 8000, 0), BEHIND("/hog", 100), CAUSE("'limit'"),
	  "lost 8.00s to its own CPU limit" },
	{ .rows = V(100, 0, 0, 9000), "", CAUSE("'io'"),
	  "held up by I/O.\nIt ran for 100ms, and lost 9.00s" },
	{ .rows = V(1000, 3000, 4000, 0), BEHIND("/hog", 3000), CAUSE("'limit'"),
	  "It also lost 3.00s waiting for a CPU behind neighbours" },

	/* Waits within the subtree are its own, and a name that only starts alike is outside it. */
	{ .rows = V(9000, 9000, 0, 0), WAIT("/s/v/a", "/s/v/b", 5000) "," BEHIND("/s/v2", 4000),
	  CAUSE("'itself'"), "56% behind its own threads" },
	{ .rows = V(9000, 3000, 0, 0), BEHIND("/s/v2", 3000) "," WAIT("/s/v2", "/x", 9000),
	  NEIGHBOUR("/s/v2"), "100% behind /s/v2" },
	{ .rows = V(900, 900, 0, 0), BEHIND("/", 900), NEIGHBOUR("/"),
	  "held up by the tasks of /." },

	/* Small culprits are joined, but not with a large one, and not under the root. */
	{ .rows = V(1000, 900, 0, 0), FIVE("/b/jobs", 100) "," BEHIND("/b/jobs-big", 400),
	  NEIGHBOUR("/b/jobs"), "held up by 5 cgroups in /b/jobs." },
	{ .rows = V(1000, 950, 0, 0), FIVE("/b", 50) "," BEHIND("/b/big", 700),
	  NEIGHBOUR("/b/big"), "26% behind 5 cgroups in /b\n" },
	{ .rows = V(1000, 500, 0, 0), FIVE("", 100), NEIGHBOUR("/3"),
	  "by 2 cgroups in /3 and others." },
	{ .rows = V(1000, 1000, 0, 0), WAIT("/s/v/a", "/b/1", 200) ","
	  WAIT("/s/v/b", "/b/2", 200) ","
	  WAIT("/s/v/b", "/b/1", 600), NEIGHBOUR("/b/1"), "80% behind /b/1\n" },

	/* No neighbour answers for idle, other or unknown. */
	{ .rows = V(1000, 5020, 0, 0), BEHIND("idle", 5000) "," BEHIND("/hog", 20),
	  CAUSE("'none'"), "behind nobody: an idle CPU" },
	{ .rows = V(1000, 900, 0, 0), BEHIND("unknown", 300) "," BEHIND("other", 300) ","
	  BEHIND("/hog", 300),
	  CAUSE("'neighbour'"), "held up by tasks that cannot be named" },
	{ .rows = V(1000, 900, 0, 0), "", CAUSE("'neighbour'"), "100% behind tasks that are not known" },

	/* Each threshold, from both sides. */
	{ .rows = V(9000, 899, 0, 0), BEHIND("/hog", 899), CAUSE("'none'"), "nothing held it up" },
	{ .rows = V(9000, 901, 0, 0), BEHIND("/hog", 901), NEIGHBOUR("/hog"), "held up by" },
	{ .rows = V(10, 199, 0, 0), BEHIND("/hog", 199), CAUSE("'none'"), "nothing held it up" },
	{ .rows = V(10, 201, 0, 0), BEHIND("/hog", 201), NEIGHBOUR("/hog"), "held up by" },
	{ .rows = LONG(9), BEHIND("/hog", 99), CAUSE("'none'"), "9 waits of 5.00ms or more" },
	{ .rows = LONG(11), BEHIND("/hog", 99), NEIGHBOUR("/hog"), "held up by" },
	{ .rows = V(10, 0, 0, 49), "", CAUSE("'none'"), "nothing held it up" },
	{ .rows = V(10, 0, 0, 51), "", CAUSE("'io'"), "held up by" },
	{ .rows = V(9000, 0, 49, 0), "", CAUSE("'none'"), "nothing held it up" },
	{ .rows = V(9000, 0, 51, 0), "", CAUSE("'limit'"), "held up by a CPU limit" },
	{ .rows = V(6900, 0, 0, 0), "", "'cpus_fell':true",
	  "less work: its CPU use fell from 1.00 to 0.69",
	  .before = V(10000, 0, 0, 0) },
	{ .rows = V(7100, 0, 0, 0), "", "'cpus_fell':false", "nothing held it up.\n\n",
	  .before = V(10000, 0, 0, 0) },
	{ .rows = V(0, 0, 0, 0), "", CAUSE("'none'"), "did not run" },

	/* The lives of a path add up. */
	{ .rows = V(1000, 0, 40, 0) "," V(1000, 0, 40, 0), "", CAUSE("'limit'"),
	  "ran for 2.00s, and lost 80.0ms" },

	{ .rows = WORK(5000, 1000, 790, 79), "", "'ipc_fell':true",
	  "ran more slowly.\nIts instructions per cycle fell from 1.00 to 0.79.\n"
	  "Its cache misses per thousand instructions went from 2.00 to 100.00.",
	  WORK(5000, 1000, 1000, 2), PMU("exact") },
	{ .rows = WORK(5000, 1000, 810, 0), "", "'ipc_fell':false", "~0.81  ~1.00 before",
	  WORK(5000, 1000, 1000, 2), PMU("scaled") },
	{ .rows = WORK(5000, null, 500, 0), "", "'ipc':null", "memory, caches,",
	  WORK(5000, 1000, 1000, 2), PMU("starved") },

	/* What is not measured is said, and is never taken for 0. */
	{ .rows = ROW("/s/v", "'cpu_clock': 5e6"), NULL,
	  CAUSE("null") ",'delay_ns':null,'behind':null",
	  "Not measured: cpu-wait, cpu-throttled, io-wait (needs bpf).",
	  .events = TIME("cpu_clock") "," UNSUPPORTED("cpu_wait") ","
	  UNSUPPORTED("cpu_throttled") "," UNSUPPORTED("io_wait") },
	{ .rows = V(100, 0, 0, 0), "", CAUSE("null"),
	  "Not measured: io-wait (not among the daemon's events).",
	  .events = TIME("cpu_clock") "," TIME("cpu_wait") "," TIME("cpu_throttled") },
	{ .rows = V(100, 900, 0, 0), BEHIND("/hog", 900), NEIGHBOUR("/hog"),
	  "It lost 900ms waiting",
	  .events = TIME("cpu_wait") },
};
/* clang-format on */

START_TEST(a_cgroup_gets_its_verdict)
{
	check_scene(&scenes[_i], "/s/v");
}
END_TEST

/* clang-format off */
#define HOST_ROWS                                                                                  \
	"{'cgroup': '/s', 'self': {" COUNTS(0, 0, 0, 0) "}, 'delta': {" COUNTS(900, 900, 0, 0) "}}," \
	V(900, 900, 0, 0) "," ROW("/hog", COUNTS(9000, 30000, 0, 0)) ","                            \
	ROW("/fine", COUNTS(900, 0, 0, 0)) "," ROW("/capped", COUNTS(100, 0, 5000, 0))
#define HOST_WAITS WAIT("/hog", "/hog", 30000) "," BEHIND("/hog", 900) "," WAIT("/gone", "/hog", 5)

static const struct scene hosts[] = {
	{ .rows = HOST_ROWS, HOST_WAITS, "'left_out':0",
	  "HELD UP BY\n"
	  "100ms  5.00s  /capped  a CPU limit\n"
	  "900ms  900ms  /s/v     /hog\n"
	  "9.00s  30.0s  /hog     its own threads\n\n" },
	{ .rows = HOST_ROWS "," ROW("/disk", COUNTS(1, 0, 0, 100)), HOST_WAITS, "'left_out':1",
	  "I/O\nAnd 1 more" },
	{ .rows = V(900, 0, 0, 0), "", "'verdicts':[]", "No cgroup was held up." },
	{ .rows = V(900, 0, 0, 0), NULL, "'lacks':[{'event':'cpu-wait'", "Cannot tell",
	  .events = TIME("cpu_clock") },
};
/* clang-format on */

START_TEST(the_hosts_victims_are_ranked_without_their_ancestors)
{
	check_scene(&hosts[_i], NULL);
}
END_TEST

START_TEST(a_window_is_short_only_if_another_interval_would_fit)
{
	auto_replies struct replies replies = replies_of(&scenes[0], "/s/v");
	auto_free char *text = NULL;

	replies.window_ns = 10900 * NS_PER_MS;
	ck_assert(!replies_fall_short(&replies));
	replies.window_ns = 11 * NS_PER_S;
	text = answer(&replies, print_findings_text);
	ck_assert_ptr_nonnull(strstr(text, "less is kept than was asked for"));
}
END_TEST

#define PROCESS(pid, comm, cgroup)                                                              \
	"{'pid': " #pid ", 'comm': '" comm "', 'cgroup': '" cgroup "', 'delta': {'cpu_clock': " \
	"5e6}}"

/* clang-format off */
static const char busiest[] =
	PROCESS(1, "victim", "/s/v") "," PROCESS(2, "child", "/s/v/c") ","
	PROCESS(3, "parent", "/s") "," PROCESS(null, "cc1", "/s/a") "," PROCESS(5, "far", "/t");

static const struct {
	const char *waits, *commands;
} suspects[] = {
	{ BEHIND("/s", 900), "parent " },
	{ BEHIND("/s/v/c", 900), "victim child " },
	{ BEHIND("/s/a", 180) "," BEHIND("/s/b", 180) "," BEHIND("/s/c", 180) ","
	  BEHIND("/s/d", 180) "," BEHIND("/s/e", 180), "parent cc1 " },
	{ BEHIND("other", 900), "" },
};
/* clang-format on */

START_TEST(only_processes_that_can_have_been_in_its_way_are_named)
{
	struct scene scene = { .rows = V(1000, 900, 0, 0), .waits = suspects[_i].waits };
	auto_free char *json = document("{" HEADING ", 'processes': [%s]}", busiest);
	CLEANUP(cgperf_processes_free) struct cgperf_processes *processes = NULL;
	auto_replies struct replies replies = replies_of(&scene, "/s/v");
	auto_findings struct findings findings = { 0 };
	char commands[64] = "", *end = commands;

	ck_assert_int_eq(cgperf_processes_parse(json, strlen(json), &processes, NULL), 0);
	ck_assert_int_eq(findings_make(&findings, &replies, 1), 0);
	finding_choose_processes(findings.items, processes);
	for (size_t i = 0; i < findings.items->process_count; i++)
		end = stpcpy(stpcpy(end, cgperf_process_comm(findings.items->processes[i])), " ");
	ck_assert_str_eq(commands, suspects[_i].commands);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_cgroup_gets_its_verdict, 0, ARRAY_SIZE(scenes));
	tcase_add_loop_test(tests, the_hosts_victims_are_ranked_without_their_ancestors, 0,
			    ARRAY_SIZE(hosts));
	tcase_add_test(tests, a_window_is_short_only_if_another_interval_would_fit);
	tcase_add_loop_test(tests, only_processes_that_can_have_been_in_its_way_are_named, 0,
			    ARRAY_SIZE(suspects));
}
