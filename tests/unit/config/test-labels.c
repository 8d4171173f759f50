/* SPDX-License-Identifier: MIT */
#include <fnmatch.h>

#include "../../fixtures/labels-text.h"

static struct label_rules *rules;
static struct error error;

static void make_rules(void)
{
	rules = label_rules_new();
}

static void free_rules(void)
{
	label_rules_free(rules);
}

static void define(const char *name, const char *text)
{
	ck_assert_msg(label_rules_define(rules, name, text, &error) == 0, "%s", error.text);
}

static const struct {
	const char *rule, *path, *labels;
} matches[] = {
	{ "/t/{who}", "/t/ops", "who=ops" },
	{ "/t/{who}/", "/t/ops/below", "who=ops" },
	{ "/t/{who}", "/t", "" },
	{ "/t/{who}", "/x/t/ops", "" },
	{ "t/{who}", "/x/t/ops/t/dev/c", "who=dev" },
	{ "/ site=ams", "/", "site=ams" },
	{ "/{a}-{b}", "/x-y-z", "a=x b=y-z" },
	{ "/{a}-{b}", "/-y", "" },
	{ "/{a}.x", "/p.x.x", "a=p.x" },
	{ "/{a}{b}", "/%FF%0A", "a=%FF b=%0A" },
	{ "/{a}{b}", "/\u00e9", "a=%C3 b=%A9" },
	{ "/*-{n:number}", "/a-1-22", "n=22" },
	{ "/j{n:number}", "/j1x", "" },
	{ "/{size:s|small|big}-*", "/small-", "size=small" },
	{ "/t/{who}/**/j{n:number}", "/t/ops/j1", "n=1 who=ops" },
	{ "/t/{who}/**/j{n:number}", "/t/ops/a/j1/j2/b", "n=2 who=ops" },
	{ "/**.d/{first}", "/a.d/b.d/c/d.d/e", "first=c" },
	{ "/a%20b%2A%7B/{x}", "/a b*{/1", "x=1" },
	{ "/100%25/{x}", "/100%25/1", "x=1" },
	{ "/a=b:c#d;e/{x}", "/a=b:c#d;e/1", "x=1" },
	{ "/a x=\"one two\", y='3' z=%01", "/a", "x=one two y=3 z=%01" },
	{ "/*/a.service unit=mine", "/s.slice/a.service", "unit=mine" },
	{ "/*/a.service unit=", "/s.slice/a.service", "" },
	{ "/s.slice unit=shallow", "/s.slice/a.service", "unit=a.service" },
};

START_TEST(a_rule_gives_its_labels)
{
	define("mine", matches[_i].rule);
	ck_assert_str_eq(labels_text(rules, matches[_i].path), matches[_i].labels);
}

static const struct {
	const char *rule, *message;
} mistakes[] = {
	{ "", "needs a pattern" },
	{ "/a/*", "gives no label" },
	{ "/{a", "braces" },
	{ "/a}", "braces" },
	{ "/{a/b}", "braces" },
	{ "/{a{b}}", "braces" },
	{ "/a//{b}", "empty name" },
	{ "/{a:nubmer}", "nearest is number" },
	{ "/{a:x||y}", "empty choice" },
	{ "/{a}/{a}", "given twice" },
	{ "/{a} a=1", "given twice" },
	{ "/**/a/**/{b}", "** may stand once" },
	{ "a/**/{b}", "** may stand once" },
	{ "/a**/{b}", "** must come" },
	{ "/**{b}", "no capture" },
	{ "/50%/{a}", "%25" },
	{ "/a%2Fb/{a}", "%25" },
	{ "/my dir/{a}", "%20" },
	{ "/a b=\"c", "closing quote" },
	{ "/{a} b={a}", "fixed text" },
	{ "/{my-name}", "is no name" },
	{ "/{__name__}", "is no name" },
	{ "/{1st}", "is no name" },
	{ "/a =1", "is no name" },
	{ "/{a}{b}{c}{d}{e}{f}{g}{h}{i}{j}{k}{l}{m}{n}{o}{p}{q}", "more than 16 captures" },
};

START_TEST(a_wrong_rule_is_refused_with_its_cause)
{
	ck_assert_int_eq(label_rules_define(rules, "mine", mistakes[_i].rule, &error), -EINVAL);
	ck_assert_msg(strstr(error.text, mistakes[_i].message), "%s", error.text);
}

START_TEST(no_label_can_shadow_a_field_or_a_prometheus_label)
{
	static const char *const names[] = {
		"cgroup",   "id",      "state",	 "delta", "self",     "total", "metrics", "raw",
		"self_raw", "per_cpu", "folded", "job",	  "instance", "le",    "quantile"
	};
	char text[32];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		snprintf(text, sizeof(text), "/{%s}", names[i]);
		ck_assert_int_eq(label_rules_define(rules, "mine", text, &error), -EINVAL);
		ck_assert_ptr_nonnull(strstr(error.text, "reserved"));
	}
}

START_TEST(a_rule_is_replaced_or_removed_by_name)
{
	define("systemd_unit", "/{top}");
	ck_assert_str_eq(labels_text(rules, "/a.service"), "top=a.service");
	define("systemd_unit", "");
	ck_assert_str_eq(labels_text(rules, "/a.service"), "");
}

START_TEST(rules_and_names_are_limited)
{
	char name[32], text[32];
	int r = 0;

	for (int i = 0; r == 0 && i <= LABEL_RULES_MAX; i++) {
		snprintf(name, sizeof(name), "rule%d", i);
		snprintf(text, sizeof(text), "/{name%d}", _i ? i : 0);
		r = label_rules_define(rules, name, text, &error);
	}
	ck_assert_int_eq(r, -EINVAL);
	ck_assert_ptr_nonnull(strstr(error.text, _i ? "64 label names" : "512 rules"));
}

static void random_text(char *text, const char *alphabet)
{
	size_t length = 1 + random_below(7);

	for (size_t i = 0; i < length; i++)
		text[i] = alphabet[random_below(strlen(alphabet))];
	text[length] = '\0';
}

START_TEST(wildcards_agree_with_fnmatch)
{
	char glob[8], path[9] = "/", text[32];

	for (int i = 0; i < 5000; i++) {
		random_text(glob, "ab*");
		random_text(path + 1, "ab");
		if (strstr(glob, "**"))
			continue;
		snprintf(text, sizeof(text), "/%s hit=1", glob);
		define("mine", text);
		ck_assert_msg(streq(labels_text(rules, path), "hit=1") ==
				      (fnmatch(glob, path + 1, 0) == 0),
			      "%s on %s", glob, path);
	}
}

/* Full backtracking would take longer than any timeout on these. */
START_TEST(hostile_paths_of_200_kilobytes_are_labelled)
{
	static const char *const pieces[] = { "a", "/a", "/a.slice", "/kubepods-pod", "%FF", "1" };
	auto_free char *path = malloc(201000);
	char *end = stpcpy(path, "/x");

	define("greedy", "*a*a*a*a*a*a*a*a*{n:number}b");
	while (end < path + 200000)
		end = stpcpy(end, pieces[_i]);
	stpcpy(end, "/lxc.payload.last");
	ck_assert_str_eq(labels_text(rules, path), "container_name=last runtime=lxc");
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, make_rules, free_rules);
	tcase_add_loop_test(tests, a_rule_gives_its_labels, 0, ARRAY_SIZE(matches));
	tcase_add_loop_test(tests, a_wrong_rule_is_refused_with_its_cause, 0, ARRAY_SIZE(mistakes));
	tcase_add_test(tests, no_label_can_shadow_a_field_or_a_prometheus_label);
	tcase_add_test(tests, a_rule_is_replaced_or_removed_by_name);
	tcase_add_loop_test(tests, rules_and_names_are_limited, 0, 2);
	tcase_add_test(tests, wildcards_agree_with_fnmatch);
	tcase_add_loop_test(tests, hostile_paths_of_200_kilobytes_are_labelled, 0, 6);
}
