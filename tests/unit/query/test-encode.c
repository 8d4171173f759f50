/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>
#include <sys/resource.h>

#include "../../fixtures/replies.h"
#include "common/escape.h"
#include "encode/encode.h"

START_TEST(integers_and_decimals_are_exact)
{
	for (int round = 0; round < 20000; round++) {
		uint64_t number = round ? random_u64() >> random_below(64) : UINT64_MAX;
		char expected[32];
		int length;

		snprintf(expected, sizeof(expected), "%" PRIu64, number);
		text_integer(&text, number);
		ck_assert_str_eq(written(), expected);

		length = snprintf(expected, sizeof(expected), "%" PRIu64 ".%09" PRIu64,
				  number / NS_PER_S, number % NS_PER_S);
		while (expected[length - 1] == '0')
			length--;
		expected[length - (expected[length - 1] == '.')] = '\0';
		text_decimal(&text, number, 9);
		ck_assert_str_eq(written(), expected);
	}
}

START_TEST(reals_keep_nine_digits_at_any_size)
{
	for (int round = 0; round < 20000; round++) {
		double number = ldexp((double)(int64_t)random_u64(), (int)random_below(160) - 130);
		json_auto_t *value = NULL;

		text_real(&text, number);
		value = json_loads(written(), JSON_DECODE_ANY, NULL);
		ck_assert(value && fabs(json_number_value(value) - number) <= fabs(number) * 6e-9);
	}
}

START_TEST(a_text_past_its_limit_fails_for_good)
{
	text_string(&text, "a");
	ck_assert(!text_reserve(&text, TEXT_MAX));
	text_string(&text, "b");
	text_close(&text, "}");
	ck_assert(text.failure == -EFBIG && text.length == 0 && !text.data);
}

static long peak_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

/* Each path is printed as 12 KB, and stands once in /metrics for each event and for its labels. */
START_TEST(a_reply_past_the_limit_is_refused_before_it_is_built)
{
	const size_t count = 4000;
	uint32_t parent = SLOT_ROOT;
	char name[256] = "";
	size_t lines = 0;
	long before_kib;

	memset(name, 0xff, 250);
	for (int depth = 0; depth < 16; depth++)
		parent = sample_add(sample, parent, name);
	for (size_t i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%zu", i);
		sample_add(sample, parent, name);
	}
	sample_tick(sample);
	encoded("/v1/snapshot?group_by=unit"); /* labels are worked out once, for any reply */

	before_kib = peak_kib();
	assert_has(refusal("/metrics", -EFBIG), "larger than 128 MiB; narrow it");
	ck_assert_int_lt(peak_kib() - before_kib, 16 << 10);

	for (const char *at = encoded("/metrics?events=cpu_clock"); (at = strchr(at, '\n')); at++)
		lines += strncmp(at, "\ncgperf_cgroup_", 15) == 0;
	ck_assert_uint_eq(lines, 2 * (count + 17));
}

/* Here the paths are short, and a row is 9 KB of metrics, or else of labels. */
START_TEST(a_reply_of_long_rows_is_refused_before_it_is_built)
{
	char name[METRIC_NAME_MAX + 1], rule[256];
	uint32_t parent = sample_add(sample, SLOT_ROOT, "a");
	long before_kib;

	for (int i = 0; i < 50; i++) {
		snprintf(name, sizeof(name), "m%063d", i);
		snprintf(rule, sizeof(rule), "/a %s=%0120d", name, i);
		ck_assert_int_eq(_i ? label_rules_define(sample->rules, name, rule, NULL)
				    : metric_set_define(sample->metrics, name, "1 / 3", "f", NULL),
				 0);
	}
	for (int i = 0; i < (_i ? 16000 : 40000); i++) {
		snprintf(name, sizeof(name), "%d", i);
		sample_add(sample, parent, name);
	}
	sample_tick(sample);
	encoded("/v1/snapshot?group_by=unit");

	before_kib = peak_kib();
	assert_has(refusal("/v1/snapshot", -EFBIG), "larger than 128 MiB; narrow it");
	ck_assert_int_lt(peak_kib() - before_kib, 16 << 10);
}

START_TEST(a_snapshot_has_the_documented_form)
{
	uint32_t unit =
		sample_add(sample, sample_add(sample, SLOT_ROOT, "system.slice"), "a.service");
	json_auto_t *document = NULL;
	const char *line;

	sample_run(sample, unit, 1, 250000000, 7);
	sample_remove(sample, unit);
	sample_tick(sample);
	line = encoded("/v1/stream?since=0&cgroup=/*/*&cgroup=/gone&events=energy,cycles,"
		       "page_faults");
	ck_assert_ptr_eq(strchr(line, '\n'), line + strlen(line) - 1);
	document = load(line);
#define COUNTS(faults, energy) "{'page_faults':" #faults ",'cycles':null,'energy':" #energy "}"
	/* clang-format off */
	assert_json(document,
		"{'schema':1,'host':'web%FF','instance':'abc','seq':1,'time':1700000001,"
		"'interval_ns':1000000000,'engine':'bpf','cpus':2,'unmatched':['/gone'],'events':{"
		"'page_faults':{'name':'page-faults','status':'exact'},"
		"'cycles':{'name':'cycles','status':'unsupported','reason':'no \\'hardware\\' PMU'},"
		"'energy':{'name':'power/energy/','unit':'Joules','scale':0.25,'scope':'system',"
		"'status':'exact'}},"
		"'metric_names':['cpus'],"
		"'system':{'delta':" COUNTS(7, 10) ",'total':" COUNTS(7, 10) ",'metrics':{'cpus':2}},"
		"'idle':{'delta':" COUNTS(0, null) ",'total':" COUNTS(0, null) "},"
		"'unattributed':{'delta':" COUNTS(0, null) ",'total':" COUNTS(0, null) "},"
		"'cgroups':[{'cgroup':'/system.slice/a.service','id':'5','state':'removed',"
		"'unit':'a.service','delta':" COUNTS(7, null) ",'self':" COUNTS(7, null) ","
		"'total':" COUNTS(7, null) ",'metrics':{'cpus':0.25}}]}");
	/* clang-format on */
}

START_TEST(a_scaled_count_comes_with_its_raw_reading_and_its_cpus)
{
	json_auto_t *document = NULL;
	json_t *root;

	sample->faults_percent = 25;
	sample_run(sample, sample_add(sample, SLOT_ROOT, "a"), 1, 1000, 3);
	sample_tick(sample);
	document = load(encoded("/v1/snapshot?events=page_faults&raw=1&per_cpu=1"));
	root = json_array_get(json_object_get(document, "cgroups"), 0);
	assert_json(json_object_get(document, "events"),
		    "{'page_faults':{'name':'page-faults','status':'scaled','running':0.25}}");
	assert_json(json_object_get(root, "delta"), "{'page_faults':12}");
	assert_json(json_object_get(root, "raw"),
		    "{'page_faults':{'count':3,'enabled_ns':1000,'running_ns':250}}");
	assert_json(json_object_get(root, "self_raw"),
		    "{'page_faults':{'count':0,'enabled_ns':0,'running_ns':0}}");
	assert_json(json_object_get(root, "per_cpu"), "{'1':{'page_faults':12}}");
}

START_TEST(jansson_reads_back_any_name_and_count)
{
	for (int round = 0; round < 300; round++) {
		char name[256] = { 0 }, path[1 + ESCAPED_SIZE(sizeof(name))] = "/";
		uint64_t faults = random_u64() >> (12 + random_below(52)) << (round ? 0 : 8);
		json_auto_t *document = NULL;
		json_int_t count;
		const char *shown;
		uint32_t slot;

		for (size_t i = 1 + random_below(255); i-- > 0;)
			name[i] = (char)(1 + random_below(255));
		for (char *slash = name; (slash = strchr(slash, '/'));)
			*slash = '"';
		escape_name(name, path + 1);
		slot = sample_add(sample, SLOT_ROOT, name);
		sample_run(sample, slot, 0, 1000, faults);
		sample_remove(sample, slot);
		sample_tick(sample);

		document = load(encoded("/v1/snapshot?cgroup=/*"));
		ck_assert(json_unpack(document, "{s:[{s:s, s:{s:I}}!]}", "cgroups", "cgroup",
				      &shown, "delta", "page_faults", &count) == 0);
		ck_assert_str_eq(shown, path);
		ck_assert_uint_eq(count, faults);
	}
}

START_TEST(what_was_not_measured_has_no_sample)
{
	const char *body;

	sample->faults_percent = 0;
	sample_run(sample, sample_add(sample, SLOT_ROOT, "a\\x2d\"b"), 0, 1500, 0);
	sample_tick(sample);
	body = encoded("/metrics");
	assert_has(body, "_cpu_clock_seconds_total{cgroup=\"/a\\\\x2d\\\"b\"} 0.0000015\n");
	assert_has(body, "\ncgperf_system_energy_total 2.5\n");
	assert_has(body, "\ncgperf_event_status{event=\"page_faults\",status=\"starved\"} 1\n");
	assert_has(body, "\ncgperf_event_running_ratio{event=\"page_faults\"} 0\n");
	assert_lacks(body, "page_faults_total");
	assert_lacks(body, "cycles_total");
	assert_lacks(body, "cgroup_energy");
	assert_lacks(body, "ratio{event=\"cycles\"}");
}

START_TEST(a_key_cannot_take_the_metric_of_a_time)
{
	const char *body;

	snprintf(sample->events->events[SAMPLE_FAULTS].key, EVENT_NAME_SIZE, "cpu_clock_seconds");
	sample_tick(sample);
	body = encoded("/metrics");
	assert_has(body, "\ncgperf_system_cpu_clock__seconds_total 2\n");
	assert_has(body, "\ncgperf_system_cpu_clock_seconds_total 0\n");
}

/* Each digest is the start of the path's SHA-256. */
static const struct {
	const char *path, *name;
} names[] = {
	{ "/", "root" },
	{ "/system.slice/getty@tty1.service", "system.slice:getty@tty1.service" },
	{ "/root", "root~94a6b447580330f9f2b609422537b042" },
	{ "/a:b", "a_b~0568d01c0020be531e4560a00231b620" },
	{ "/a/b c", "a:b_c~626844bb44b3177962363d926a3f3977" },
};

START_TEST(keyed_names_are_readable_where_they_can_be)
{
	char name[KEYED_NAME_MAX + 1];

	keyed_name(names[_i].path, name);
	ck_assert_str_eq(name, names[_i].name);
}

START_TEST(keyed_names_are_short_and_distinct_at_every_length)
{
	json_auto_t *seen = json_object();
	char path[400] = "/", name[KEYED_NAME_MAX + 1];

	for (size_t length = 1; length < sizeof(path) - 1; length++) {
		for (const char *last = "_:~ x"; *last; last++) {
			path[length] = *last;
			keyed_name(path, name);
			ck_assert(!strchr(name, '/') && !json_object_get(seen, name));
			json_object_set_new(seen, name, json_true());
		}
	}
}

START_TEST(processes_have_counts_or_null)
{
	struct amount delta[SAMPLE_EVENTS] = { { 5, 5, 9, 9 }, { 0, 0, 9, 0 } };
	struct process processes[] = {
		{ 7, 1, 0, true, "a%\x1b", "/a", delta },
		{ 8, 7, 2, false, "b", "/a", NULL },
	};
	struct process_table table = { processes, 2, .events = sample->events,
				       .system = { { 9, 9, 9, 9 }, { 2, 1, 10, 5 } } };
	json_auto_t *document = NULL;

	encode_processes(&text, &table,
			 &(struct event_choice){ .count = 3, .indices = { 0, 1, 2 } });
	document = load(written());
	assert_json(json_object_get(document, "processes"),
		    "[{'pid':7,'ppid':1,'comm':'a%25%1B','threads':0,'cgroup':'/a','exited':true,"
		    "'delta':{'cpu_clock':5,'page_faults':null,'cycles':null}},"
		    "{'pid':8,'ppid':7,'comm':'b','threads':2,'cgroup':'/a',"
		    "'delta':{'cpu_clock':0,'page_faults':0,'cycles':null}}]");
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, integers_and_decimals_are_exact);
	tcase_add_test(tests, reals_keep_nine_digits_at_any_size);
	tcase_add_test(tests, a_text_past_its_limit_fails_for_good);
	tcase_add_test(tests, a_reply_past_the_limit_is_refused_before_it_is_built);
	tcase_add_loop_test(tests, a_reply_of_long_rows_is_refused_before_it_is_built, 0, 2);
	tcase_add_test(tests, a_snapshot_has_the_documented_form);
	tcase_add_test(tests, a_scaled_count_comes_with_its_raw_reading_and_its_cpus);
	tcase_add_test(tests, jansson_reads_back_any_name_and_count);
	tcase_add_test(tests, what_was_not_measured_has_no_sample);
	tcase_add_test(tests, a_key_cannot_take_the_metric_of_a_time);
	tcase_add_loop_test(tests, keyed_names_are_readable_where_they_can_be, 0,
			    ARRAY_SIZE(names));
	tcase_add_test(tests, keyed_names_are_short_and_distinct_at_every_length);
	tcase_add_test(tests, processes_have_counts_or_null);
}
