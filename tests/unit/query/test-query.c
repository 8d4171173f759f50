/* SPDX-License-Identifier: MIT */
#include "../../fixtures/unit.h"
#include "common/escape.h"
#include "query/query.h"

static struct query *parse(const char *target)
{
	struct query *query;
	struct error error;

	ck_assert_msg(query_parse(target, &query, &error) == 0, "%s: %s", target, error.text);
	return query;
}

START_TEST(every_parameter_is_read)
{
	CLEANUP(query_free)
	struct query *query =
		parse("/v1/snapshot?cgroup=/a&cgroup=/b*&depth=2&events=cpu-clock,X"
		      "&active=1&top=3&by=Page-Faults&raw=true&window=1min+30s&at=-2h&");

	ck_assert_uint_eq(query->cgroup_count, 2);
	ck_assert_str_eq(query->cgroups[1], "/b*");
	ck_assert_uint_eq(query->event_count, 2);
	ck_assert_str_eq(query->events[0], "cpu_clock");
	ck_assert_str_eq(query->by, "page_faults");
	ck_assert(query->depth == 2 && query->top == 3 && query->active && query->raw);
	ck_assert_uint_eq(query->window_ns, 90 * NS_PER_S);
	ck_assert(query->at.relative && query->at.ns == 7200 * NS_PER_S);
}

START_TEST(an_epoch_time_keeps_every_digit)
{
	CLEANUP(query_free) struct query *query = parse("/v1/snapshot?at=1798195200.0012345");

	ck_assert(!query->at.relative);
	ck_assert_uint_eq(query->at.ns, UINT64_C(1798195200001234500));
}

static const char *const timestamps[] = {
	"/v1/snapshot?at=2026-12-25T10:40:00.25Z",
	"/v1/snapshot?at=2026-12-25+10:40:00.25z",
	"/v1/snapshot?at=2026-12-25T11:40:00.25%2B01:00",
	"/v1/snapshot?at=2026-12-25T11:40:00.25+01:00",
	"/v1/snapshot?at=2026-12-25t05:10:00.2500000009-05:30",
};

START_TEST(a_time_may_be_rfc_3339_pasted_or_encoded)
{
	CLEANUP(query_free) struct query *query = parse(timestamps[_i]);

	ck_assert(!query->at.relative);
	ck_assert_uint_eq(query->at.ns, UINT64_C(1798195200250000000));
}

static const struct {
	const char *target, *words;
} mistakes[] = {
	{ "/v1/snapshot?dept=1", "\"dept\": did you mean depth?" },
	{ "/v1/status?depth=1", "/v1/status takes none" },
	{ "/v1/history?now=1", "unknown parameter \"now\"" },
	{ "/v1/snapshot?depth", "depth needs a value" },
	{ "/v1/snapshot?depth=", "depth=: expected a whole number" },
	{ "/v1/snapshot?depth=-1", "depth=-1" },
	{ "/v1/snapshot?depth=1x", "depth=1x" },
	{ "/v1/snapshot?depth=1&depth=1", "depth is given twice" },
	{ "/v1/snapshot?since=18446744073709551617", "since=" },
	{ "/v1/snapshot?top=0", "from 1 to" },
	{ "/v1/snapshot?by=cycles", "by needs top" },
	{ "/v1/snapshot?active=yes", "expected 1 or 0" },
	{ "/v1/snapshot?events=a,,b", "the key of an event" },
	{ "/v1/snapshot?window=0s", "above 0" },
	{ "/v1/snapshot?at=2min", "a time ago" },
	{ "/v1/snapshot?at=-", "a time ago" },
	{ "/v1/snapshot?at=2026-12-25T10:40:00", "with its zone" },
	{ "/v1/snapshot?at=2026-02-30T10:40:00Z", "RFC 3339" },
	{ "/v1/snapshot?at=1798195200250", "milliseconds" },
	{ "/v1/snapshot?format=xml", "json or keyed" },
	{ "/v1/snapshot?format=keyed&raw=1", "totals only" },
	{ "/v1/snapshot?since=1&window=1s", "give one of them" },
	{ "/v1/snapshot?now=1&at=-1s", "now cannot" },
	{ "/v1/snapshot?per_cpu=1&window=2s", "latest interval only" },
	{ "/v1/snapshot?cgroup=a", "starts with /" },
	{ "/v1/snapshot?cgroup=/100%", "write %25" },
	{ "/v1/snapshot?cgroup=/a%00b", "other than 00" },
	{ "/v1/processes?cgroup=/a/../b", "no cgroup is named" },
	{ "/v1/processes?cgroup=/a/%2e", "no cgroup is named" },
	{ "/v1/processes", "cgroup must be given once" },
	{ "/v1/processes?cgroup=/&duration=61s", "the limit is 60s" },
	{ "/v1/processes?cgroup=/&events=cycles", "events needs duration" },
};

START_TEST(a_mistake_is_named)
{
	struct query *query = NULL;
	struct error error;

	ck_assert_int_eq(query_parse(mistakes[_i].target, &query, &error), -EINVAL);
	ck_assert_ptr_null(query);
	ck_assert_msg(strstr(error.text, mistakes[_i].words), "%s", error.text);
}

static const struct {
	const char *sent, *path;
} paths[] = {
	{ "//a//b/", "/a/b" },	   { "/", "/" },
	{ "/...", "/..." },	   { "/a\\x2db", "/a\\x2db" },
	{ "/c++", "/c++" },	   { "%2Fc%2B%2B", "/c++" },
	{ "/a%20b", "/a b" },	   { "%2Fa+b", "/a b" },
	{ "/%FF", "/%FF" },	   { "/%25FF", "/%FF" },
	{ "/100%25", "/100%25" },  { "/100%2525", "/100%25" },
	{ "/%2541", "/%2541" },	   { "/%25ff", "/%25ff" },
	{ "/caf%C3%A9", "/café" }, { "/a=b", "/a=b" },
};

static void check_path(const char *sent, const char *path)
{
	char target[1024];
	CLEANUP(query_free) struct query *query = NULL;

	snprintf(target, sizeof(target), "/v1/snapshot?cgroup=%s", sent);
	query = parse(target);
	ck_assert_str_eq(query->cgroups[0], path);
}

START_TEST(a_path_may_be_encoded_or_pasted)
{
	check_path(paths[_i].sent, paths[_i].path);
}

START_TEST(any_printed_path_survives_url_encoding)
{
	static const char bytes[] = "%25FA0 +&=\\\n\xff\xc3\xa9";

	for (int round = 0; round < 5000; round++) {
		char name[10] = "/", path[ESCAPED_SIZE(sizeof(name))], sent[3 * sizeof(path)];

		for (size_t i = 1 + random_below(sizeof(name) - 2); i > 0; i--)
			name[i] = bytes[random_below(sizeof(bytes) - 1)];
		escape_name(name, path);
		for (size_t i = 0; path[i]; i++)
			snprintf(sent + 3 * i, 4, "%%%02X", (unsigned char)path[i]);
		check_path(sent, path);
	}
}

static int parse_repeated(const char *part, size_t times, struct error *error)
{
	auto_free char *target = malloc(32 + times * strlen(part));
	char *end = stpcpy(target, "/v1/snapshot?");
	CLEANUP(query_free) struct query *query = NULL;

	while (times--)
		end = stpcpy(end, part);
	return query_parse(target, &query, error);
}

START_TEST(the_limits_are_exact_and_named)
{
	size_t room = QUERY_TARGET_MAX - strlen("/v1/snapshot?");
	struct error error;

	ck_assert_int_eq(parse_repeated("cgroup=/a&", CGROUP_FILTERS_MAX, &error), 0);
	ck_assert_int_eq(parse_repeated("cgroup=/a&", CGROUP_FILTERS_MAX + 1, &error), -EINVAL);
	ck_assert_ptr_nonnull(strstr(error.text, "more than 128 cgroup filters"));
	ck_assert_int_eq(parse_repeated("events=a&", EVENTS_MAX, &error), 0);
	ck_assert_int_eq(parse_repeated("events=a&", EVENTS_MAX + 1, &error), -EINVAL);
	ck_assert_int_eq(parse_repeated("&", room, &error), 0);
	ck_assert_int_eq(parse_repeated("&", room + 1, &error), -ENAMETOOLONG);
}

START_TEST(the_shape_leaves_out_which_intervals)
{
	CLEANUP(query_free) struct query *live = parse("/v1/stream?depth=1");
	CLEANUP(query_free) struct query *resumed = parse("/v1/stream?since=7&depth=1");
	CLEANUP(query_free) struct query *deeper = parse("/v1/stream?depth=2");

	ck_assert_str_eq(live->shape, resumed->shape);
	ck_assert_str_ne(live->shape, deeper->shape);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, every_parameter_is_read);
	tcase_add_test(tests, an_epoch_time_keeps_every_digit);
	tcase_add_loop_test(tests, a_time_may_be_rfc_3339_pasted_or_encoded, 0,
			    ARRAY_SIZE(timestamps));
	tcase_add_loop_test(tests, a_mistake_is_named, 0, ARRAY_SIZE(mistakes));
	tcase_add_loop_test(tests, a_path_may_be_encoded_or_pasted, 0, ARRAY_SIZE(paths));
	tcase_add_test(tests, any_printed_path_survives_url_encoding);
	tcase_add_test(tests, the_limits_are_exact_and_named);
	tcase_add_test(tests, the_shape_leaves_out_which_intervals);
}
