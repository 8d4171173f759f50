/* SPDX-License-Identifier: MIT */
#include <fnmatch.h>

#include "../../fixtures/sample.h"
#include "../../fixtures/unit.h"
#include "query/glob.h"
#include "query/select.h"

static bool matches(const char *pattern, const char *path)
{
	int64_t steps = 100000;
	bool result = glob_match(pattern, path, &steps);

	ck_assert_int_ge(steps, 0);
	return result;
}

static const struct {
	const char *pattern, *path;
	bool matches;
} globs[] = {
	{ "/*", "/", false },
	{ "/*", "/a/b", false },
	{ "/**", "/", true },
	{ "/**/c", "/c", true },
	{ "/**/b/*.scope", "/b/a/b/x.scope", true },
	{ "/**/b", "/a/b/c", false },
	{ "/a/**/**/d", "/a/b/c/d", true },
	{ "/caf?", "/café", true },
	{ "/[à-ü]", "/é", true },
	{ "/a[1]", "/a[1]", true },
	{ "/a[1]/*", "/a[1]/b", true },
	{ "/a[*]", "/ab", false },
	{ "/a[", "/a[", true },
	{ "/a\\x2d*", "/a\\x2db", true },
	{ "/a\\*", "/a*", false },
};

START_TEST(globs_match_name_by_name)
{
	ck_assert_int_eq(matches(globs[_i].pattern, globs[_i].path), globs[_i].matches);
}

static void random_name(char *name, const char *const *parts, size_t count)
{
	for (size_t i = 1 + random_below(5); i > 0; i--)
		name = stpcpy(name, parts[random_below(count)]);
}

START_TEST(one_name_matches_as_in_fnmatch)
{
	static const char *const parts[] = {
		"a", "b", "c", "]", "*", "?", "[ab]", "[!a]", "[]b-c]"
	};

	for (int round = 0; round < 50000; round++) {
		char pattern[64] = "/", path[64] = "/";

		random_name(pattern + 1, parts, ARRAY_SIZE(parts));
		random_name(path + 1, parts, 4);
		if (matches(pattern, path) != (fnmatch(pattern, path, FNM_PATHNAME) == 0))
			ck_abort_msg("%s and %s", pattern, path);
	}
}

/* Returns the paths chosen, each with a space after it, or the error. */
static const char *choose(struct sample *sample, const char *parameters)
{
	static struct error result;
	CLEANUP(snapshot_unref) struct snapshot *snapshot = sample_latest(sample);
	CLEANUP(query_free) struct query *query = NULL;
	CLEANUP(selector_clear) struct selector selector = { 0 };
	const struct selection *selection;
	int r;
	auto_free char *target = NULL;

	ck_assert_int_gt(asprintf(&target, "/v1/snapshot?%s", parameters), 0);
	ck_assert_int_eq(query_parse(target, &query, &result), 0);
	do
		r = select_step(&selector, query, snapshot, sample->metrics, &(int64_t){ 1 },
				&result);
	while (r == -EAGAIN);
	selection = selector.selection;
	if (r < 0 || selection_check_matched(selection, snapshot, &result) < 0)
		return result.text;
	result.text[0] = '\0';
	for (size_t i = selection->row_count; i-- > 0;)
		error_prepend(&result, "%s ", selection->rows[i]->path->text);
	return result.text;
}

static const struct {
	const char *parameters, *result;
} choices[] = {
	{ "", "/ /a /a/b /a/b/c /ab /ab/c " },
	{ "depth=0", "/ " },
	{ "cgroup=/a", "/a /a/b /a/b/c " },
	{ "cgroup=/a&depth=1", "/a /a/b " },
	{ "cgroup=/a&cgroup=/a/b&depth=1", "/a /a/b /a/b/c " },
	{ "cgroup=/ab&cgroup=/a&cgroup=/ab&depth=0", "/a /ab " },
	{ "cgroup=/**/c", "/a/b/c /ab/c " },
	{ "cgroup=/z*", "" },
	{ "active=1", "/ /a /a/b /ab " },
	{ "top=2", "/a/b /ab " },
	{ "top=3&by=page_faults&events=cpu_clock", "/ab /a/b / " },
	{ "top=9&cgroup=/a&active=1", "/a/b /a " },
	{ "cgroup=/a&cgroup=/a/x/y", "no cgroup /a/x/y as of interval 1; /a has b" },
	{ "cgroup=/abc", "no cgroup /abc as of interval 1; / has a, ab" },
	{ "cgroup=/ab/c/d", "no cgroup /ab/c/d as of interval 1; /ab/c has no children" },
	{ "events=x",
	  "events: no event x is counted; there are cpu_clock, page_faults, cycles, energy" },
	{ "top=1&by=cycles", "by: cgroups have no count of cycles: no \"hardware\" PMU" },
};

START_TEST(filters_choose_rows)
{
	CLEANUP(sample_free) struct sample *sample = sample_new(10);
	uint32_t b = sample_add(sample, sample_add(sample, SLOT_ROOT, "a"), "b");
	uint32_t ab = sample_add(sample, SLOT_ROOT, "ab");

	sample_add(sample, b, "c");
	sample_add(sample, ab, "c");
	sample_run(sample, b, 0, 2000, 1);
	sample_run(sample, ab, 0, 1000, 2);
	sample_tick(sample);
	ck_assert_str_eq(choose(sample, choices[_i].parameters), choices[_i].result);
}

static struct sample *with_long_names(size_t count)
{
	struct sample *sample = sample_new(10);

	for (size_t i = 0; i < count; i++) {
		char name[256];

		snprintf(name, sizeof(name), "%0255zu", i);
		sample_add(sample, SLOT_ROOT, name);
	}
	sample_tick(sample);
	return sample;
}

START_TEST(many_stars_cost_no_more_than_one)
{
	CLEANUP(sample_free) struct sample *sample = with_long_names(16384);

	ck_assert_str_eq(choose(sample, "cgroup=/**/*0*0*0*0*0*0*0*0*0*0*0*0*0*0*0*0*0*0*0*x"), "");
}

START_TEST(globs_that_cost_too_much_are_refused)
{
	CLEANUP(sample_free) struct sample *sample = with_long_names(4000);
	char parameters[256];

	snprintf(parameters, sizeof(parameters), "cgroup=/*%0127dx", 0);
	ck_assert_ptr_nonnull(strstr(choose(sample, parameters), "use fewer or simpler ones"));
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, globs_match_name_by_name, 0, ARRAY_SIZE(globs));
	tcase_add_test(tests, one_name_matches_as_in_fnmatch);
	tcase_add_loop_test(tests, filters_choose_rows, 0, ARRAY_SIZE(choices));
	tcase_add_test(tests, many_stars_cost_no_more_than_one);
	tcase_add_test(tests, globs_that_cost_too_much_are_refused);
}
