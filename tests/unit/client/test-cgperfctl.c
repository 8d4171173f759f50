/* SPDX-License-Identifier: MIT */
/* How cgperfctl turns counts and names into text. */
#include <inttypes.h>
#include <locale.h>
#include <math.h>

#include "../../fixtures/unit.h"
#include "output/csv.h"
#include "output/outline.h"
#include "output/table.h"
#include "top/source/timeline.h"
#include "top/sparkline.h"
#include "util/shorten.h"
#include "util/terminal.h"

static void use_utf8(void)
{
	ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
}

static const struct {
	const char *(*format)(double, char *);
	double value;
	const char *text;
} numbers[] = {
	{ format_count, 0, "0" },	   { format_count, 99999, "99999" },
	{ format_count, 100000, "100k" },  { format_count, 999499, "999k" },
	{ format_count, 999500, "1.00M" }, { format_count, 9996000, "10.0M" },
	{ format_count, 0x1p64, "18.4E" }, { format_ns, 0, "0" },
	{ format_ns, 999, "999ns" },	   { format_ns, 310e6, "310ms" },
	{ format_ns, 999.9e6, "1.00s" },   { format_ns, 1200e9, "20.0min" },
	{ format_real, 0, "0.00" },	   { format_real, 1e-9, "<0.01" },
	{ format_real, -1.234, "-1.23" },  { format_real, 1e300, "1e+282E" },
};

START_TEST(numbers_read_well)
{
	char text[NUMBER_SIZE];

	ck_assert_str_eq(numbers[_i].format(numbers[_i].value, text), numbers[_i].text);
}
END_TEST

static const struct {
	const char *locale, *raw, *safe;
	size_t width;
} texts[] = {
	{ "C.UTF-8", "a\033[2J\n\177", "a%1B[2J%0A%7F", 13 },
	{ "C.UTF-8", "\xc2\x9b\xff\xe6\x97", "%C2%9B%FF%E6%97", 15 },
	{ "C.UTF-8", "\xe2\x80\x8f", "%E2%80%8F", 9 },
	{ "C.UTF-8", "日本e\xcc\x81", "日本e\xcc\x81", 5 },
	{ "C", "é", "%C3%A9", 6 },
};

START_TEST(text_is_made_safe_and_measured_in_columns)
{
	auto_free char *text = NULL;

	ck_assert_ptr_nonnull(setlocale(LC_CTYPE, texts[_i].locale));
	text = terminal_format("%s", texts[_i].raw);
	ck_assert_str_eq(text, texts[_i].safe);
	ck_assert_uint_eq(terminal_width(text), texts[_i].width);
}
END_TEST

START_TEST(a_wide_character_is_never_halved)
{
	use_utf8();
	ck_assert_uint_eq(terminal_fit("日本", 3), strlen("日"));
	ck_assert_uint_eq(terminal_fit("日本", 4), strlen("日本"));
}
END_TEST

START_TEST(tables_align_by_columns_and_not_by_bytes)
{
	auto_table struct table table = { 0 };
	char printed[64] = "";
	FILE *out = fmemopen(printed, sizeof(printed), "w");

	use_utf8();
	table_cell(&table, LEFT, "日本");
	table_cell(&table, RIGHT, "1");
	table_end_row(&table);
	table_cell(&table, LEFT, "abcde");
	table_cell(&table, RIGHT, "200");
	table_cell(&table, LEFT, "%s", "");
	ck_assert_int_eq(table_print(&table, out), 0);
	fclose(out);
	ck_assert_str_eq(printed, "日本     1\nabcde  200\n");
}
END_TEST

static const char *const fields[][2] = {
	{ "/plain-name", "/plain-name" },
	{ "=1+1", "'=1+1" },
	{ "+1", "'+1" },
	{ "-bash", "'-bash" },
	{ "@SUM(A1)", "'@SUM(A1)" },
	{ "  =1", "\"'  =1\"" },
	{ "/a;=1", "\"/a;'=1\"" },
	{ "a,\"b\"", "\"a,\"\"b\"\"\"" },
	{ "\t=1\r\033", "%09=1%0D%1B" },
};

START_TEST(csv_holds_no_formula_and_no_control_character)
{
	char printed[64] = "";
	struct csv csv = { .out = fmemopen(printed, sizeof(printed), "w") };

	csv_text(&csv, "%s", fields[_i][0]);
	csv_end_row(&csv);
	fclose(csv.out);
	ck_assert_str_eq(strtok(printed, "\n"), fields[_i][1]);
}
END_TEST

static double some_real(void)
{
	static const double edges[] = { 0,   -0.0, 1e-9, 1e-4, 9.9999999996e-5, 0.99999999996,
					1e9, 1e10, -1 };
	char text[NUMBER_SIZE];

	if (random_below(20) == 0)
		return edges[random_below(ARRAY_SIZE(edges))];
	snprintf(text, sizeof(text), "%" PRIu64 "e%d", random_u64() >> (20 + random_below(44)),
		 (int)random_below(30) - 24);
	return strtod(text, NULL);
}

START_TEST(csv_has_reals_as_printf_writes_them)
{
	for (int round = 0; round < 50000; round++) {
		char printed[NUMBER_SIZE] = "", expected[NUMBER_SIZE];
		struct csv csv = { .out = fmemopen(printed, sizeof(printed), "w") };
		double value = some_real();

		csv_real(&csv, value);
		csv_end_row(&csv);
		fclose(csv.out);
		snprintf(expected, sizeof(expected), "%.10g\n", value);
		if (!streq(printed, expected))
			ck_abort_msg("%s is not %s", printed, expected);
	}
}
END_TEST

START_TEST(json_is_passed_on_with_no_control_character_wherever_that_is)
{
	for (int before = 0; before < 1100; before++) {
		char json[1200], expected[1200], printed[1200] = "";
		FILE *out = fmemopen(printed, sizeof(printed), "w");

		snprintf(json, sizeof(json), "%*s\xc2\x9b\x7f£\r", before, "");
		snprintf(expected, sizeof(expected), "%*s\\u009b\\u007f£\n", before, "");
		print_json(out, json);
		fclose(out);
		ck_assert_str_eq(printed, expected);
	}
}
END_TEST

#define ID "c5bcd38f04df9a1e7b3360c2f1d84a95e0b7c6d21f3a4958b7c6d5e4f3a2b1c0"
#define POD                                         \
	"/kubepods.slice/kubepods-burstable.slice/" \
	"kubepods-burstable-pod1f0c93aa_5be2_4c1d_9e07_3d5a8c41b6f2.slice"

static const struct {
	const char *text;
	size_t columns;
	const char *shortened;
} shortenings[] = {
	{ "/a/b", 4, "/a/b" },
	{ "/docker/" ID, 20, "/docker/c5bcd38f…" },
	{ POD, 45, "…/kubepods-burstable-pod1f0c93aa….slice" },
	{ POD "/cri-containerd-" ID ".scope", 40, "…/cri-containerd-c5bcd38f….scope" },
	{ POD "/cri-containerd-" ID ".scope", 20, "…/…d-c5bcd38f….scope" },
	{ "/system.slice/docker-" ID ".scope/init.scope", 36,
	  "…/docker-c5bcd38f….scope/init.scope" },
	{ "shop/checkout-7d9f8b6c5d-x2k4q/api", 30, "shop/checkout-7…6c5d-x2k4q/api" },
	{ "│ └─shop/checkout-7d9f8b6c5d-x2k4q/api (removed)", 36,
	  "│ └─…/checkout…d-x2k4q/api (removed)" },
	{ "systemd-networkd-wait-online.service/worker", 27, "systemd-ne…e.service/worker" },
	{ "40% behind /system.slice/system-getty.slice/getty@tty1.service", 32,
	  "40% behind …/getty@tty1.service" },
	{ "日本語のとても長い名前.service", 20, "日本語のと….service" },
};

START_TEST(a_name_keeps_its_telling_part)
{
	auto_free char *text = NULL;

	use_utf8();
	text = terminal_shorten(shortenings[_i].text, shortenings[_i].columns);
	ck_assert_str_eq(text, shortenings[_i].shortened);
}
END_TEST

START_TEST(any_text_is_shortened_to_whole_characters_that_fit)
{
	static const char *const parts[] = { "/",	  " ", "a",    "word", "日",
					     "e\xcc\x81", "…", "\033", ID };

	ck_assert_ptr_nonnull(setlocale(LC_CTYPE, _i ? "C" : "C.UTF-8"));
	for (int round = 0; round < 3000; round++) {
		auto_free char *safe = NULL, *text = NULL, *again = NULL;
		char raw[40 * sizeof(ID)] = "", *end = raw;
		size_t columns = random_below(60);

		for (uint64_t count = random_below(40); count > 0; count--)
			end = stpcpy(end, parts[random_below(ARRAY_SIZE(parts))]);
		safe = terminal_format("%s", raw);
		text = terminal_shorten(safe, columns);
		again = terminal_format("%s", text);
		if (terminal_width(text) > columns || !streq(text, again))
			ck_abort_msg("%s in %zu columns is %s", safe, columns, text);
	}
}
END_TEST

START_TEST(a_sparkline_tells_nothing_from_little_from_unknown)
{
	char text[SPARKLINE_SIZE];

	use_utf8();
	ck_assert_str_eq(sparkline((double[]){ NAN, 0, 1, 500, 1000, -1 }, 6, text), " ▁▂▅█▁");
}
END_TEST

#define ROW(path, self, delta, rest)                                                          \
	"{\"cgroup\": \"" path "\", \"self\": {\"n\": " #self "}, \"delta\": {\"n\": " #delta \
	"}, \"metrics\": {\"m\": 1}" rest "}"
#define BOX ", \"runtime\": \"docker\", \"container_id\": \"0123456789abcdef\""

static struct cgperf_snapshot *sample(void)
{
	/* clang-format off */
	static const char json[] =
		"{\"schema\": 1, \"seq\": 1, \"events\": {\"n\": {\"status\": \"scaled\"}}, \"cgroups\": ["
		ROW("/", 0, 9, "") ","
		ROW("/a", 1, 3, BOX) ","
		ROW("/a/x/y", 2, 2, BOX) ","
		ROW("/ab", null, null, "") ","
		ROW("/c", 6, 6, "") "]}";
	/* clang-format on */
	struct cgperf_snapshot *snapshot = NULL;

	ck_assert_int_eq(cgperf_snapshot_parse(json, strlen(json), &snapshot, NULL), 0);
	return snapshot;
}

static const char *const outlines[] = {
	"/;|-docker:0123456789ab;| `-x/y;|-ab;`-c;",
	"/;docker:0123456789ab;docker:0123456789ab/x/y;/ab;/c;",
};

START_TEST(rows_are_named_for_a_tree_or_a_list)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = sample();
	auto_outline struct outline outline = { 0 };
	char lines[256] = "", *end = lines, branch[BRANCH_SIZE];
	bool flat = _i;

	ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C"));
	ck_assert_int_eq(outline_build(&outline, snapshot), 0);
	for (const struct entry *entry = outline.entries; entry->row; entry++) {
		auto_free char *name = entry_short_name(entry, flat);

		end = stpcpy(stpcpy(stpcpy(end, entry_branch(entry, flat ? 0 : 9, branch)), name),
			     ";");
	}
	ck_assert_str_eq(lines, outlines[_i]);
}
END_TEST

START_TEST(estimates_are_marked_and_a_subtree_metric_is_not_shown_as_own)
{
	static const char *const expected[][2] = {
		{ "-", "~0" }, { "-", "~1" }, { "~1.00", "~2" }, { "~1.00", "-" }
	};
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = sample();
	auto_columns struct output_columns columns = { 0 };
	char text[CELL_SIZE];

	ck_assert_int_eq(output_columns_add_metrics(&columns, snapshot, CGPERF_SELF), 0);
	ck_assert_int_eq(output_columns_add_events(&columns, snapshot, CGPERF_SELF, false), 0);
	for (size_t row = 0; row < ARRAY_SIZE(expected); row++)
		for (size_t i = 0; i < 2; i++)
			ck_assert_str_eq(output_column_format(&columns.items[i],
							      cgperf_snapshot_row(snapshot, row),
							      text),
					 expected[row][i]);
}
END_TEST

/* Of one CPU. */
static void add_second(struct timeline *timeline, int end, int idle_ms)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *snapshot = NULL;
	char json[512];
	int length =
		snprintf(json, sizeof(json),
			 "{\"schema\":1,\"host\":\"h\",\"instance\":\"i\",\"seq\":1,\"time\":%d,"
			 "\"interval_ns\":1000000000,\"engine\":\"bpf\",\"cpus\":1,\"events\":"
			 "{\"cpu_clock\":{\"name\":\"cpu-clock\",\"status\":\"exact\"}},"
			 "\"system\":{\"delta\":{\"cpu_clock\":1000000000}},"
			 "\"idle\":{\"delta\":{\"cpu_clock\":%d}},\"cgroups\":[]}",
			 end, idle_ms * 1000000);

	ck_assert_int_eq(cgperf_snapshot_parse(json, (size_t)length, &snapshot, NULL), 0);
	timeline_add(timeline, snapshot);
}

START_TEST(the_last_second_of_a_minute_does_not_stand_for_it_on_the_timeline)
{
	struct timeline timeline = { .mark_ns = 60 * NS_PER_S, .visible = { 100, 110 } };

	add_second(&timeline, 6060, 0);
	add_second(&timeline, 6061, 1000);
	add_second(&timeline, 6062, 500);
	ck_assert(isnan(timeline_busy(&timeline, 100)));
	ck_assert_double_eq(timeline_busy(&timeline, 101), 0.25);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, numbers_read_well, 0, ARRAY_SIZE(numbers));
	tcase_add_loop_test(tests, text_is_made_safe_and_measured_in_columns, 0, ARRAY_SIZE(texts));
	tcase_add_test(tests, csv_has_reals_as_printf_writes_them);
	tcase_add_test(tests, json_is_passed_on_with_no_control_character_wherever_that_is);
	tcase_add_loop_test(tests, a_name_keeps_its_telling_part, 0, ARRAY_SIZE(shortenings));
	tcase_add_loop_test(tests, any_text_is_shortened_to_whole_characters_that_fit, 0, 2);
	tcase_add_test(tests, a_wide_character_is_never_halved);
	tcase_add_test(tests, tables_align_by_columns_and_not_by_bytes);
	tcase_add_loop_test(tests, csv_holds_no_formula_and_no_control_character, 0,
			    ARRAY_SIZE(fields));
	tcase_add_test(tests, a_sparkline_tells_nothing_from_little_from_unknown);
	tcase_add_test(tests, the_last_second_of_a_minute_does_not_stand_for_it_on_the_timeline);
	tcase_add_loop_test(tests, rows_are_named_for_a_tree_or_a_list, 0, ARRAY_SIZE(outlines));
	tcase_add_test(tests, estimates_are_marked_and_a_subtree_metric_is_not_shown_as_own);
}
