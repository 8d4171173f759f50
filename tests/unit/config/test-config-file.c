/* SPDX-License-Identifier: MIT */
/* The syntax of a file, and the shipped file and manuals against the tables. */
#include <ctype.h>
#include <limits.h>

#include "../../fixtures/labels-text.h"
#include "config/entry.h"

static struct config *config;
static struct error error;

static void make_config(void)
{
	config = config_new();
}

static void free_config(void)
{
	config_free(config);
}

static int read_text(const char *text)
{
	return config_read_text(config, "f", text, strlen(text), &error);
}

static void must_read(const char *text)
{
	ck_assert_msg(read_text(text) == 0, "%s", error.text);
}

static const char *const saved_forms[] = {
	"interval = 200ms\nmax_cgroups = 7\n",
	"interval=200ms\nmax_cgroups=7",
	"\xef\xbb\xbf[cgperf]\r\ninterval = 200ms\r\nmax_cgroups = 7\r\n",
	"interval = 200ms\rmax_cgroups = 7\r",
	"interval = 200ms\n\xef\xbb\xbfmax_cgroups = 7\n",
	"  [ CGPerf ]  # ours\n\tInterval\t=\t200 MS\t\n\n        MAX-CGROUPS = 7\n",
	"interval = \"0.2s\" ; quick\nmax_cgroups = '7' # isn't \"much\n",
	"interval = \u201c200 ms\u201d\nmax_cgroups\u00a0=\u00a07\u00a0\n",
	"interval: 200ms\n\"max_cgroups\": \"7\"\n",
	"# caf\xe9 \\\ninterval = 200ms\n;x\n[metrics]\n[cgperf]\nmax_cgroups = 7\n",
	"interval = \\\n  200 \\ # why\n  # more\n  ms\nmax_cgroups = 7\n",
};

START_TEST(files_as_people_save_them_read_like_clean_ones)
{
	must_read(saved_forms[_i]);
	ck_assert_uint_eq(config->interval_ns, 200 * NS_PER_MS);
	ck_assert_uint_eq(config->max_cgroups, 7);
}

static const struct {
	const char *text, *events;
} event_lists[] = {
	{ "events = {a,b}:u, sched:x cpu/e=1,name='n:1'/", "{a,b}:u, sched:x cpu/e=1,name='n:1'/" },
	{ "events = a#b;c # d", "a#b;c" },
	{ "events = \"a #b ;c\" # d", "a #b ;c" },
	{ "events = \"a\",'b' \"c\"", "a,b c" },
	{ "events = a,\\\n\tb", "a, b" },
	{ "events = a\nevents += b\nevents+=c", "a,b,c" },
};

START_TEST(punctuation_within_a_value_is_kept)
{
	must_read(event_lists[_i].text);
	ck_assert_str_eq(config->events, event_lists[_i].events);
}

START_TEST(long_lines_are_not_cut)
{
	auto_free char *text = NULL;

	ck_assert_int_gt(asprintf(&text, "#%0100000d\nevents = %030000d\n", 0, 1), 0);
	must_read(text);
	ck_assert_uint_eq(strlen(config->events), 30000);
	ck_assert_str_eq(config_origin(config, "events"), "f:2");
}

START_TEST(sections_define_labels_and_metrics)
{
	must_read("[Labels]\nOdd = /a:b=c#d;e/{x} team=\"web shop\" # note\n"
		  "[metrics]\ncpus = 100 * cpu_clock / interval_ns\nipc =\n");
	ck_assert_str_eq(labels_text(config->label_rules, "/a:b=c#d;e/1"), "team=web shop x=1");
	ck_assert_uint_eq(config->definition_count, 3);
}

static const struct {
	const char *text, *message;
} mistakes[] = {
	{ "\n# x\nintreval = 1s", "f:3: unknown key \"intreval\" (the nearest is interval)" },
	{ "\r\n\r\ninterval = 1ms\r\n", "f:3: interval: 1ms is out of range (10ms to 1h)" },
	{ "events = a \\\n b\ninterval = \\\n x", "f:3: interval: \"x\" is not a time" },
	{ "interval 1s", "f:1: expected KEY = VALUE" },
	{ "events = a,\n  b", "f:2: expected KEY = VALUE" },
	{ "\"#interval\" = 1s", "f:1: expected KEY = VALUE" },
	{ "= 1s", "f:1: unknown key \"\"" },
	{ "interval = # later", "f:1: interval: needs a value (the default is 1s)" },
	{ "interval = \"1s", "f:1: the closing \" is missing" },
	{ "interval = 1s \\\n", "f:1: the line ends in \\" },
	{ "interval = 1s\x1b", "f:1: a control character (0x1b)" },
	{ "interval = 1s\n\nInterval = 2s", "f:3: interval is already set on line 1" },
	{ "events += a\nevents = b", "f:2: events is already set on line 1; += adds to it" },
	{ "interval += 1s", "f:1: interval: += is only for events" },
	{ "socket = run/s", "f:1: socket: \"run/s\" is not an absolute path" },
	{ "plain_socket = no", "f:1: plain_socket: \"no\" is not an absolute path" },
	{ "\n[metric]\n\na = 1", "f:2: unknown section [metric] (the nearest is [metrics])" },
	{ "\n[metric]\n", "f:2: unknown section [metric] (the nearest is [metrics])" },
	{ "[]\ninterval = 1s", "f:1: unknown section []" },
	{ "[cgperf\ninterval = 1s", "f:1: expected [SECTION] alone" },
	{ "[cgperf] interval = 1s", "f:1: expected [SECTION] alone" },
	{ "metric = a / b", "f:1: unknown key \"metric\"; metrics go under a line [metrics]" },
	{ "[metrics]\ninterval = 2", "f:2: interval is a setting, but stands under [metrics]" },
	{ "[metrics]\ncpus = 0-3", "f:2: cpus is a setting" },
	{ "[metrics]\ncpus = all", "f:2: cpus is a setting" },
	{ "[metrics]\na = 1\na = 2", "f:3: a is already defined at f:2" },
	{ "[metrics]\na = 1 +", "f:2: metric a: expected a number" },
	{ "[labels]\na = /x b=\"c #d\"", "f:2: label rule a: the value of b lacks its closing" },
	{ "\xff\xfei", "f:1: the file is UTF-16 or UTF-32; save it as UTF-8" },
	{ "\xfe\xff", "f:1: the file is UTF-16 or UTF-32; save it as UTF-8" },
};

START_TEST(a_mistake_is_refused_with_its_line_and_cause)
{
	ck_assert_int_eq(read_text(mistakes[_i].text), -EINVAL);
	ck_assert_msg(skip_prefix(error.text, mistakes[_i].message), "%s", error.text);
}

START_TEST(a_nul_byte_hides_nothing)
{
	static const char text[] = "interval = 2s\n# \0\nengine = ring\n";

	ck_assert_int_eq(config_read_text(config, "f", text, sizeof(text) - 1, &error), -EINVAL);
	ck_assert_ptr_nonnull(skip_prefix(error.text, "f:2: a NUL byte"));
}

static char *read_source(const char *name)
{
	char path[PATH_MAX], *text = NULL;
	auto_fclose FILE *file = NULL;
	size_t size = 0;

	snprintf(path, sizeof(path), "%s/%s", getenv("srcdir") ?: ".", name);
	file = fopen(path, "re");
	ck_assert_msg(file && getdelim(&text, &size, '\0', file) > 0, "cannot read %s", path);
	return text;
}

#define assert_has(text, ...)                                                     \
	do {                                                                      \
		char wanted[256];                                                 \
		snprintf(wanted, sizeof(wanted), __VA_ARGS__);                    \
		ck_assert_msg(strstr(text, wanted), "\"%s\" is missing", wanted); \
	} while (0)

START_TEST(the_shipped_file_shows_every_default_and_sets_nothing)
{
	auto_free char *text = read_source("conf/cgperf.conf");
	auto_free char *before = config_serialize(config), *after = NULL;

	for (size_t i = 0; i < SETTINGS_COUNT; i++) {
		assert_has(text, "\n#%s = %s\n", settings[i].key, settings[i].initial);
		if (!settings[i].reloads)
			assert_has(text, "(restart)\n#%s = ", settings[i].key);
	}
	for (const struct builtin_metric *metric = builtin_metrics; metric->name; metric++)
		assert_has(text, " %s = %s\n", metric->name, metric->formula);
	must_read(text);
	after = config_serialize(config);
	ck_assert_str_eq(after, before);

	for (char *c = text; (c = strstr(c, "\n#")); c++)
		if (!isspace((unsigned char)c[2]))
			c[1] = ' ';
	must_read(text);
	ck_assert_uint_eq(config->definition_count, 2);
}

static void check_manual_entry(const char *man, const struct setting *setting)
{
	auto_free char *entry = NULL;
	const char *start;
	char heading[64];

	snprintf(heading, sizeof(heading), "\n.BI \"%s = \" ", setting->key);
	assert_has(man, "%s", heading);
	start = strstr(man, heading);
	entry = strndup(start, (size_t)(strstr(start, "\n.TP") - start));
	if (!setting->list)
		assert_has(entry, "Default: %s", setting->initial);
	ck_assert_msg(!strstr(entry, "(restart)") == setting->reloads, "%s", entry);
}

START_TEST(the_manuals_name_every_setting_metric_and_rule)
{
	auto_free char *page = read_source("docs/configuration.md");
	auto_free char *man = read_source("docs/man/cgperf.conf.5");

	for (size_t i = 0; i < SETTINGS_COUNT; i++) {
		assert_has(page, "| `%s` | `%s` | %s |", settings[i].key, settings[i].initial,
			   settings[i].reloads ? "reload" : "restart");
		check_manual_entry(man, &settings[i]);
	}
	for (const struct builtin_metric *metric = builtin_metrics; metric->name; metric++) {
		assert_has(page, "| `%s` | `%s` |", metric->name, metric->formula);
		assert_has(man, "\n%s = %s\n", metric->name, metric->formula);
	}
	for (const struct builtin_label_rule *rule = builtin_label_rules; rule->name; rule++)
		assert_has(page, "`%s`", rule->name);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, make_config, free_config);
	tcase_add_loop_test(tests, files_as_people_save_them_read_like_clean_ones, 0,
			    ARRAY_SIZE(saved_forms));
	tcase_add_loop_test(tests, punctuation_within_a_value_is_kept, 0, ARRAY_SIZE(event_lists));
	tcase_add_test(tests, long_lines_are_not_cut);
	tcase_add_test(tests, sections_define_labels_and_metrics);
	tcase_add_loop_test(tests, a_mistake_is_refused_with_its_line_and_cause, 0,
			    ARRAY_SIZE(mistakes));
	tcase_add_test(tests, a_nul_byte_hides_nothing);
	tcase_add_test(tests, the_shipped_file_shows_every_default_and_sets_nothing);
	tcase_add_test(tests, the_manuals_name_every_setting_metric_and_rule);
}
