/* SPDX-License-Identifier: MIT */
/* How libcgperf reads replies and addresses. */
#include <inttypes.h>

#include "../../fixtures/unit.h"
#include "cgperf/client.h"
#include "util/handles.h"

#define EVENTS "'events': {'a': {'name': 'A', 'status': 'exact'}}"
#define WITH_ROWS(rows) "{'schema': 1, 'seq': 7, " EVENTS ", 'cgroups': [" rows "]}"

/* Apostrophes stand for quotes. Release it with free(). */
static char *quoted(const char *text)
{
	char *json = strdup(text);

	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	return json;
}

static int parse(const char *text, struct cgperf_snapshot **snapshot, struct error *error)
{
	auto_free char *json = quoted(text);

	return cgperf_snapshot_parse(json, strlen(json), snapshot, error);
}

static struct cgperf_snapshot *parsed(const char *text)
{
	struct cgperf_snapshot *snapshot = NULL;
	struct error error;

	ck_assert_msg(parse(text, &snapshot, &error) == 0, "%s", error.text);
	return snapshot;
}

static uint64_t count_of(const struct cgperf_row *row, enum cgperf_count kind)
{
	uint64_t count = 0;

	ck_assert_int_eq(cgperf_row_count(row, kind, "a", &count), 0);
	return count;
}

START_TEST(each_kind_of_count_is_read_from_its_own_place)
{
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot = parsed(
		WITH_ROWS("{'cgroup': '/x', 'id': '9', 'delta': {'a': 1}, 'self': {'a': 2}, "
			  "'total': {'a': 3},"
			  " 'raw': {'a': {'count': 4, 'enabled_ns': 5, 'running_ns': 6}},"
			  " 'self_raw': {'a': {'count': 7, 'enabled_ns': 8, 'running_ns': 9}},"
			  " 'per_cpu': {'511': {'a': 10}}}"));
	const struct cgperf_row *row = cgperf_snapshot_row(snapshot, 0);
	unsigned cpu;

	for (unsigned kind = CGPERF_DELTA; kind <= CGPERF_SELF_RAW_RUNNING_NS; kind++)
		ck_assert_uint_eq(count_of(row, kind), kind + 1);
	ck_assert_uint_eq(count_of(cgperf_row_per_cpu(row, 0, &cpu), CGPERF_DELTA), 10);
	ck_assert_uint_eq(cpu, 511);
	ck_assert_uint_eq(cgperf_row_id(row), 9);
	ck_assert_ptr_null(cgperf_row_per_cpu(row, 1, &cpu));
	ck_assert_ptr_null(cgperf_snapshot_row(snapshot, 1));
}
END_TEST

START_TEST(what_was_not_measured_is_never_a_number)
{
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot = parsed(WITH_ROWS(
		"{'cgroup': '/', 'delta': {'a': null}, 'self': {'a': -1}, 'total': {'a': 0.5},"
		" 'metrics': {'ipc': null}},"
		"{'cgroup': '/x', 'delta': {'a': 0}, 'metrics': {'ipc': 2}}"));
	const struct cgperf_row *row = cgperf_snapshot_row(snapshot, 0);
	uint64_t count = 42;
	double value = 42;

	for (unsigned kind = CGPERF_DELTA; kind <= CGPERF_SELF_RAW_RUNNING_NS + 1; kind++)
		ck_assert_int_eq(cgperf_row_count(row, kind, "a", &count), -ENODATA);
	ck_assert_int_eq(
		cgperf_row_count(cgperf_snapshot_idle(snapshot), CGPERF_DELTA, "a", &count),
		-ENODATA);
	ck_assert_int_eq(cgperf_row_count(row, CGPERF_DELTA, "b", &count), -ENOENT);
	ck_assert_int_eq(cgperf_row_metric(row, "ipc", &value), -ENODATA);
	ck_assert_int_eq(cgperf_row_metric(row, "ghz", &value), -ENOENT);
	ck_assert(count == 42 && value == 42);
	ck_assert_uint_eq(count_of(cgperf_snapshot_row(snapshot, 1), CGPERF_DELTA), 0);
}
END_TEST

START_TEST(counts_are_exact_up_to_the_largest_that_a_daemon_writes)
{
	for (int round = 0; round < 500; round++) {
		CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
		uint64_t large = INT64_MAX - (round ? random_u64() >> 2 : 0);
		uint64_t any = random_u64() >> (1 + random_below(63));
		const struct cgperf_row *row;
		char text[512];

		snprintf(text, sizeof(text),
			 WITH_ROWS("{'cgroup': '/', 'id': '18446744073709551615',"
				   " 'total': {'a':%" PRIu64 "}, 'delta': {'a': %" PRIu64 "}}"),
			 large, any);
		snapshot = parsed(text);
		row = cgperf_snapshot_row(snapshot, 0);
		ck_assert_uint_eq(count_of(row, CGPERF_TOTAL), large);
		ck_assert_uint_eq(count_of(row, CGPERF_DELTA), any);
		ck_assert_uint_eq(cgperf_row_id(row), UINT64_MAX);
	}
}
END_TEST

START_TEST(fields_of_a_newer_daemon_are_skipped)
{
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot = parsed(
		"{'schema': 1, 'seq': 7, 'new': [{}], 'events': {'a': {'status': 'novel', 'new': "
		"1}},"
		" 'cgroups': [{'cgroup': '/', 'new': {'x': 1}, 'team': 'blue', 'state': 'frozen',"
		" 'delta': {'new': 1, 'a': 5}}]}");
	const struct cgperf_row *row = cgperf_snapshot_row(snapshot, 0);

	ck_assert_int_eq(cgperf_event_status(cgperf_snapshot_event(snapshot, 0)),
			 CGPERF_UNKNOWN_STATUS);
	ck_assert_str_eq(cgperf_event_status_name(cgperf_snapshot_event(snapshot, 0)), "novel");
	ck_assert_uint_eq(count_of(row, CGPERF_DELTA), 5);
	ck_assert_str_eq(cgperf_row_label(row, "team"), "blue");
	ck_assert_ptr_null(cgperf_row_label_name(row, 1));
}
END_TEST

START_TEST(a_path_with_two_lives_finds_the_live_one)
{
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot =
		parsed(WITH_ROWS("{'cgroup': '/x', 'id': '1', 'state': 'removed'},"
				 "{'cgroup': '/x', 'id': '2', 'state': 'live'},"
				 "{'cgroup': '/x', 'id': '3', 'state': 'removed'}"));

	ck_assert_uint_eq(cgperf_row_id(cgperf_snapshot_find_row(snapshot, "/x")), 2);
	ck_assert_ptr_null(cgperf_snapshot_find_row(snapshot, "/"));
}
END_TEST

static const struct {
	const char *text;
	int result;
	const char *words;
} refusals[] = {
	{ "", -EBADMSG, "not JSON" },
	{ "{'schema': 1, 'seq': 7, 'eve", -EBADMSG, "not JSON" },
	{ "{'seq': 9223372036854775808}", -EBADMSG, "too big integer" },
	{ "[]", -EBADMSG, "not a JSON object" },
	{ "{'system': {}, 'cgroups': {}}", -EBADMSG, "not a snapshot" },
	{ WITH_ROWS("{'id': '1'}"), -EBADMSG, "row 0 has no path" },
	{ "{'schema': 1, 'seq': 7, 'time': 1798195200250, " EVENTS ", 'cgroups': []}", -EBADMSG,
	  "milliseconds" },
	{ "{'schema': 2}", -EPROTONOSUPPORT, "upgrade" },
	{ "{'error': 'gone \\u001b[2J\\u009b'}", -EIO, "gone %1B[2J%C2%9B" },
};

START_TEST(what_is_no_snapshot_is_refused_with_a_reason)
{
	struct cgperf_snapshot *snapshot = NULL;
	struct error error;

	ck_assert_int_eq(parse(refusals[_i].text, &snapshot, &error), refusals[_i].result);
	ck_assert_msg(strstr(error.text, refusals[_i].words), "%s", error.text);
	ck_assert_int_eq(parse(refusals[_i].text, &snapshot, NULL), refusals[_i].result);
	ck_assert_ptr_null(snapshot);
}
END_TEST

START_TEST(a_flood_of_empty_entries_is_refused_at_the_limit)
{
	static const char *const starts[] = { "'cgroups': [", "'group_by': ['pod'], 'groups': [" };
	const size_t entries = 100000;
	auto_free char *text = malloc(3 * entries + 256);
	char *end = text + sprintf(text, "{'schema': 1, 'seq': 7, " EVENTS ", %s", starts[_i]);
	struct cgperf_snapshot *snapshot = NULL;
	struct error error;

	for (size_t i = 0; i < entries; i++)
		end = stpcpy(end, "{},");
	stpcpy(end, "{}]}");
	ck_assert_int_eq(parse(text, &snapshot, &error), -EMSGSIZE);
	ck_assert_msg(strstr(error.text, "limit of 32 times its size"), "%s", error.text);
}
END_TEST

START_TEST(members_may_come_in_any_order_and_a_line_may_be_saved_on_windows)
{
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot = parsed(
		"\xef\xbb\xbf{'cgroups': [{'delta': {'a': 1, 'b': 2}, 'cgroup': '/x',"
		" 'self_per_cpu': {'2': {'a': 3}}, 'per_cpu': {'10': {'a': 5}, '2': {'a': 4}}}],"
		" 'events': {'b': {}, 'a': {}}, 'schema': 1, 'seq': 7}\r\n");
	const struct cgperf_row *row = cgperf_snapshot_row(snapshot, 0);
	unsigned cpu;

	ck_assert_uint_eq(count_of(row, CGPERF_DELTA), 1);
	ck_assert_uint_eq(count_of(cgperf_row_per_cpu(row, 0, &cpu), CGPERF_SELF), 3);
	ck_assert_uint_eq(count_of(cgperf_row_per_cpu(row, 1, &cpu), CGPERF_SELF), 0);
	ck_assert_uint_eq(cpu, 10);
	ck_assert_int_eq(*cgperf_snapshot_json(snapshot), '{');
}
END_TEST

START_TEST(own_metrics_are_never_those_of_a_subtree)
{
#define ROW(self, more) \
	"{'cgroup': '/', 'delta': {'a': 4}, 'self': {'a': " self "}, 'metrics': {'m': 4}" more "}"
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot = parsed(WITH_ROWS(
		ROW("4", "") "," ROW("4",
				     ", 'self_metrics': {'m': 1}") "," /* not all events are here */
		ROW("4", ", 'self_metrics': {}") "," ROW("1", "")));   /* from an older daemon */
	static const double expected[] = { 4, 1, -1, -1 };

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		double value = -1;

		ck_assert_int_eq(
			cgperf_row_self_metric(cgperf_snapshot_row(snapshot, i), "m", &value),
			expected[i] < 0 ? -ENODATA : 0);
		ck_assert(value == expected[i]);
	}
}
END_TEST

START_TEST(a_status_is_a_flat_list)
{
	const char *json = "{\"instance\": \"i\", \"ticks\": {\"late\": 9223372036854775807},"
			   " \"warnings\": [\"w\"]}";
	CLEANUP(cgperf_status_free) struct cgperf_status *status = NULL;
	uint64_t number;

	ck_assert_int_eq(cgperf_status_parse(json, strlen(json), &status, NULL), 0);
	ck_assert_str_eq(cgperf_status_field(status, 1), "ticks.late");
	ck_assert_int_eq(cgperf_status_number(status, "ticks.late", &number), 0);
	ck_assert_uint_eq(number, INT64_MAX);
	ck_assert_int_eq(cgperf_status_number(status, "instance", &number), -ENOENT);
	ck_assert_str_eq(cgperf_status_warning(status, 0), "w");
}
END_TEST

static const struct {
	const char *given, *address; /* NULL if it is refused */
	bool local;
} urls[] = {
	{ "127.0.0.1:9464", "http://127.0.0.1:9464", true },
	{ "http://127.9.9.9/", "http://127.9.9.9", true },
	{ "LocalHost:1", "http://LocalHost:1", true },
	{ "http://[::1]:9464", "http://[::1]:9464", true },
	{ "http://[::ffff:127.0.0.1]", "http://[::ffff:127.0.0.1]", true },
	{ "https://me:secret@web.example/cgperf/", "https://web.example/cgperf", false },
	{ "http://localhost.example", "http://localhost.example", false },
	{ "file:///dev/null", NULL, false },
	{ "/run/cgperf/cgperf.sock", NULL, false },
	{ "http://web.example/?depth=1", NULL, false },
	{ "", NULL, false },
};

START_TEST(urls_are_checked_and_loopback_is_recognised)
{
	CLEANUP(cgperf_client_free) struct cgperf_client *client = NULL;

	ck_assert_int_eq(cgperf_client_new_url(urls[_i].given, &client, NULL),
			 urls[_i].address ? 0 : -EINVAL);
	if (!client)
		return;
	ck_assert_str_eq(client_address(client), urls[_i].address);
	ck_assert_int_eq(client->local, urls[_i].local);
}
END_TEST

START_TEST(a_value_cannot_add_a_parameter)
{
	CLEANUP(cgperf_client_free) struct cgperf_client *client = NULL;
	const char *query[] = { "cgroup=/a&top=1#%FF+", "depth=0", NULL };
	auto_free char *url = NULL;

	ck_assert_int_eq(cgperf_client_new("/socket", &client, NULL), 0);
	ck_assert_int_eq(client_url(client, "/r", query, &url, NULL), 0);
	ck_assert_msg(
		!strcasecmp(url, "http://localhost/r?cgroup=%2Fa%26top%3D1%23%25FF%2B&depth=0"),
		"%s", url);
}
END_TEST

START_TEST(waits_have_their_pairs_and_a_heading)
{
	static const char json[] =
		"{\"schema\": 1, \"seq\": 9, \"first_seq\": 7, \"waits\": ["
		"{\"cgroup\": \"/a\", \"behind\": \"idle\", \"ns\": 9007199254740993}]}";
	CLEANUP(cgperf_waits_free) struct cgperf_waits *waits = NULL;
	const struct cgperf_snapshot *heading;
	uint64_t count;

	ck_assert_int_eq(cgperf_waits_parse(json, strlen(json), &waits, NULL), 0);
	ck_assert_str_eq(cgperf_wait_cgroup(cgperf_waits_at(waits, 0)), "/a");
	ck_assert_str_eq(cgperf_wait_behind(cgperf_waits_at(waits, 0)), "idle");
	ck_assert_uint_eq(cgperf_wait_ns(cgperf_waits_at(waits, 0)), 9007199254740993);
	ck_assert_ptr_null(cgperf_waits_at(waits, cgperf_waits_count(waits)));
	heading = cgperf_waits_heading(waits);
	ck_assert_uint_eq(cgperf_snapshot_first_seq(heading), 7);
	ck_assert_int_eq(
		cgperf_row_count(cgperf_snapshot_system(heading), CGPERF_DELTA, "a", &count),
		-ENOENT);
}
END_TEST

static const char *const no_waits[] = {
	"{}",
	"{\"waits\": [{\"cgroup\": \"a\", \"behind\": \"/\", \"ns\": 1}]}",
	"{\"waits\": [{\"cgroup\": \"/\", \"ns\": 1}]}",
	"{\"waits\": [{\"cgroup\": \"/\", \"behind\": \"/\", \"ns\": null}]}",
};

START_TEST(a_wait_that_lacks_a_part_is_refused)
{
	struct cgperf_waits *waits = NULL;

	ck_assert_int_eq(cgperf_waits_parse(no_waits[_i], strlen(no_waits[_i]), &waits, NULL),
			 -EBADMSG);
	ck_assert_ptr_null(waits);
}
END_TEST

START_TEST(a_group_reads_as_a_row_with_the_labels_that_it_has)
{
	CLEANUP(cgperf_snapshot_free)
	struct cgperf_snapshot *snapshot = parsed(
		"{'schema': 1, 'seq': 7, " EVENTS ", 'group_by': ['cgroup', 'pod'], 'groups': ["
		"{'labels': {'cgroup': '/x', 'pod': null}, 'delta': {'a': 5}}]}");
	const struct cgperf_row *group = cgperf_snapshot_group(snapshot, 0);

	ck_assert_uint_eq(cgperf_snapshot_row_count(snapshot), 0);
	ck_assert_uint_eq(cgperf_snapshot_group_count(snapshot), 1);
	ck_assert_ptr_null(cgperf_snapshot_group(snapshot, 1));
	ck_assert_str_eq(cgperf_snapshot_group_by(snapshot, 1), "pod");
	ck_assert_str_eq(cgperf_row_label(group, "cgroup"), "/x");
	ck_assert_ptr_null(cgperf_row_label(group, "pod"));
	ck_assert_uint_eq(count_of(group, CGPERF_DELTA), 5);
}
END_TEST

START_TEST(a_wait_between_groups_has_labels_on_each_side)
{
	auto_free char *json =
		quoted("{'schema': 1, 'group_by': ['pod'], 'waits': ["
		       "{'labels': {'pod': 'a'}, 'behind_labels': {'pod': 'b'}, 'ns': 2},"
		       "{'labels': {'pod': null}, 'behind': 'idle', 'ns': 1}]}");
	CLEANUP(cgperf_waits_free) struct cgperf_waits *waits = NULL;
	const struct cgperf_wait *wait;
	uint64_t count;

	ck_assert_int_eq(cgperf_waits_parse(json, strlen(json), &waits, NULL), 0);
	wait = cgperf_waits_at(waits, 0);
	ck_assert_str_eq(cgperf_row_label(cgperf_wait_waiter(wait), "pod"), "a");
	ck_assert_str_eq(cgperf_row_label(cgperf_wait_holder(wait), "pod"), "b");
	ck_assert_int_eq(cgperf_row_count(cgperf_wait_waiter(wait), CGPERF_DELTA, "a", &count),
			 -ENOENT);
	wait = cgperf_waits_at(waits, 1);
	ck_assert_ptr_null(cgperf_wait_holder(wait));
	ck_assert_str_eq(cgperf_wait_behind(wait), "idle");
}
END_TEST

START_TEST(past_processes_have_a_heading_gathered_entries_and_a_rest)
{
	auto_free char *json = quoted(
		"{'schema': 1, 'seq': 9, 'interval_ns': 70, 'processes': ["
		"{'pid': 8, 'comm': 'a', 'cgroup': '/a', 'labels': {'pod': 'p'}, 'exited': true},"
		"{'pid': null, 'comm': 'cc1', 'cgroup': '/a', 'exits': 1980}],"
		"'rest': {'delta': {'cpu_clock': 3}}}");
	CLEANUP(cgperf_processes_free) struct cgperf_processes *processes = NULL;
	const struct cgperf_process *one, *many;
	uint64_t ns = 0;

	ck_assert_int_eq(cgperf_processes_parse(json, strlen(json), &processes, NULL), 0);
	one = cgperf_processes_at(processes, 0);
	many = cgperf_processes_at(processes, 1);
	ck_assert_uint_eq(cgperf_snapshot_seq(cgperf_processes_heading(processes)), 9);
	ck_assert_uint_eq(cgperf_processes_duration_ns(processes), 70);
	ck_assert(!cgperf_process_gathered(one) && cgperf_process_gathered(many));
	ck_assert_uint_eq(cgperf_process_exits(one), 1);
	ck_assert_uint_eq(cgperf_process_exits(many), 1980);
	ck_assert_str_eq(cgperf_row_label(cgperf_process_row(one), "pod"), "p");
	ck_assert_int_eq(
		cgperf_row_count(cgperf_processes_rest(processes), CGPERF_DELTA, "cpu_clock", &ns),
		0);
	ck_assert_uint_eq(ns, 3);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_group_reads_as_a_row_with_the_labels_that_it_has);
	tcase_add_test(tests, a_wait_between_groups_has_labels_on_each_side);
	tcase_add_test(tests, past_processes_have_a_heading_gathered_entries_and_a_rest);
	tcase_add_test(tests, each_kind_of_count_is_read_from_its_own_place);
	tcase_add_test(tests, what_was_not_measured_is_never_a_number);
	tcase_add_test(tests, counts_are_exact_up_to_the_largest_that_a_daemon_writes);
	tcase_add_test(tests, fields_of_a_newer_daemon_are_skipped);
	tcase_add_test(tests, a_path_with_two_lives_finds_the_live_one);
	tcase_add_loop_test(tests, what_is_no_snapshot_is_refused_with_a_reason, 0,
			    ARRAY_SIZE(refusals));
	tcase_add_test(tests, waits_have_their_pairs_and_a_heading);
	tcase_add_loop_test(tests, a_wait_that_lacks_a_part_is_refused, 0, ARRAY_SIZE(no_waits));
	tcase_add_loop_test(tests, a_flood_of_empty_entries_is_refused_at_the_limit, 0, 2);
	tcase_add_test(tests, members_may_come_in_any_order_and_a_line_may_be_saved_on_windows);
	tcase_add_test(tests, own_metrics_are_never_those_of_a_subtree);
	tcase_add_test(tests, a_status_is_a_flat_list);
	tcase_add_loop_test(tests, urls_are_checked_and_loopback_is_recognised, 0,
			    ARRAY_SIZE(urls));
	tcase_add_test(tests, a_value_cannot_add_a_parameter);
}
