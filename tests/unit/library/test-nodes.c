/* SPDX-License-Identifier: MIT */
/* libcgperf's reader of JSON. */
#include <inttypes.h>

#include "../../fixtures/nodes-peer.h"
#include "../../fixtures/unit.h"

static bool is_taken(const char *text, size_t length)
{
	bool taken, agrees = agrees_with_jansson(text, length, &taken);

	if (!agrees)
		ck_abort_msg("jansson differs on %.*s", (int)length, text);
	return taken;
}

static bool takes_value(const char *value)
{
	char text[256];

	return is_taken(text, (size_t)snprintf(text, sizeof(text), "{\"v\":%s}", value));
}

START_TEST(values_at_the_edges_of_the_grammar)
{
	static const char *const good[] = {
		"-0",
		"0e0",
		"1E+2",
		"-1.5e-300",
		"9223372036854775807",
		"-9223372036854775808",
		"0.1234567890123456789",
		" [ [ ] , { } ]\r\n\t",
		"{\"\":1,\"\":2}",
		"\"\\ud83d\\ude00\\u007f\\u0080\\u07ff\\u0800\\uFFFF\"",
		"\"\x7f\xc2\x80\xf4\x8f\xbf\xbf\"",
	};
	static const char *const bad[] = {
		"",
		"-",
		"01",
		"1.",
		".5",
		"1e",
		"+1",
		"0x1",
		"nul",
		"True",
		"NaN",
		"[1,]",
		"[,1]",
		"[1}",
		"{1:1}",
		"{\"a\"}",
		"{\"a\":1,}",
		"1}",
		"\f1",
		"9223372036854775808",
		"-9223372036854775809",
		"18446744073709551617",
		"\"\\u0000\"",
		"\"\\ud83d\"",
		"\"\\ude00\"",
		"\"\\ud83d\\u0041\"",
		"\"\\u12\"",
		"\"\\x\"",
		"\"\x1b\"",
		"\"\x9b\"",
		"\"\xc0\x80\"",
		"\"\xed\xa0\x80\"",
		"\"\xf4\x90\x80\x80\"",
		"\"\xe6\x97\"",
	};

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		ck_assert_msg(takes_value(good[i]), "%s", good[i]);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_msg(!takes_value(bad[i]), "%s", bad[i]);
}
END_TEST

static const char sample[] =
	"{\"schema\":1,\"time\":1798195200.25,\"cgroups\":[{\"cgroup\":\"/a\\\\x2db/日本\\u00e9\","
	"\"delta\":{\"a\":null,\"b\":120},\"cut_off\":true,\"metrics\":{\"cpus\":-1.5e-07}}, {}],"
	"\"partial\":false}";

START_TEST(no_start_of_a_document_is_one)
{
	for (size_t length = 0; length <= strlen(sample); length++)
		ck_assert_int_eq(is_taken(sample, length), length == strlen(sample));
}
END_TEST

START_TEST(damaged_documents_read_as_jansson_reads_them)
{
	size_t taken = 0, rounds = 20000;

	for (size_t round = 0; round < rounds; round++) {
		char text[sizeof(sample)];

		memcpy(text, sample, sizeof(sample));
		for (uint64_t changes = 1 + random_below(3); changes > 0; changes--)
			text[random_below(strlen(sample))] =
				random_below(4) ? sample[random_below(strlen(sample))]
						: (char)random_below(256);
		taken += is_taken(text, strlen(sample));
	}
	ck_assert(taken > rounds / 20 && taken < rounds / 2);
}
END_TEST

START_TEST(reals_are_rounded_as_strtod_rounds_them)
{
	for (int round = 0; round < 20000; round++) {
		char real[64];

		snprintf(real, sizeof(real), "%" PRIu64 ".%0*" PRIu64,
			 random_u64() >> random_below(64), (int)random_below(16),
			 random_u64() >> random_below(64));
		if (!takes_value(real))
			ck_abort_msg("%s is refused", real);
	}
}
END_TEST

START_TEST(nesting_has_a_limit)
{
	for (size_t depth = NODES_DEPTH_MAX; depth <= NODES_DEPTH_MAX + 1; depth++) {
		char value[2 * NODES_DEPTH_MAX + 1] = "";

		memset(value, '[', depth - 1);
		memset(value + depth - 1, ']', depth - 1);
		ck_assert_int_eq(takes_value(value), depth == NODES_DEPTH_MAX);
	}
}
END_TEST

START_TEST(a_hollow_reading_keeps_all_but_the_objects_in_arrays)
{
	static const char text[] = "{\"a\":[{\"b\":[1]},\"c\",{}],\"d\":{\"e\":7}}";
	auto_nodes struct nodes nodes;

	ck_assert_int_eq(nodes_parse(&nodes, text, strlen(text), true, NULL), 0);
	ck_assert_uint_eq(node_count(node_get(nodes.root, "a"), NODE_ARRAY), 1);
	ck_assert(node_is_text(node_get(nodes.root, "a") + 1, "c"));
	ck_assert_uint_eq(object_u64(node_get(nodes.root, "d"), "e"), 7);
	ck_assert_str_eq(nodes.text, text);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, values_at_the_edges_of_the_grammar);
	tcase_add_test(tests, no_start_of_a_document_is_one);
	tcase_add_test(tests, damaged_documents_read_as_jansson_reads_them);
	tcase_add_test(tests, reals_are_rounded_as_strtod_rounds_them);
	tcase_add_test(tests, nesting_has_a_limit);
	tcase_add_test(tests, a_hollow_reading_keeps_all_but_the_objects_in_arrays);
}
