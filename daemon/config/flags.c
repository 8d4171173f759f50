/* SPDX-License-Identifier: MIT */
/* cgperfd's flags: one for each setting, and those that say what to do. */
#include "common/flags.h"

#include "config/entry.h"

#define HELP_COLUMN 32

/* A setting's flag has the index of the setting. */
enum {
	FLAG_METRIC = SETTINGS_COUNT,
	FLAG_LABEL,
	FLAG_CONFIG,
	FLAG_PRIVATE,
	FLAG_SELF_TEST,
	FLAG_JSON,
};

/* clang-format off */
static const struct {
	struct flag flag;
	enum action action;
} other_flags[] = {
	{ .flag = { "--metric", 0, "NAME=FORMULA", "define a metric; may repeat" } },
	{ .flag = { "--label", 0, "NAME=RULE", "define a label rule; may repeat" } },
	{ .flag = { "--config", 0, "FILE", "read FILE, then FILE.d/*.conf" } },
	{ .flag = { "--private", 0, NULL, "for cgperfctl run: read no file; end with stdin" } },
	{ .flag = { "--self-test", 0, NULL, "with --doctor: count workloads of known size" } },
	{ .flag = { "--json", 0, NULL, "JSON from --list-events or --doctor" } },
	{ { "--check-config", 0, NULL, "check the config, print it and exit" },
	  ACTION_CHECK_CONFIG },
	{ { "--list-events", 0, NULL, "list what this machine can count" }, ACTION_LIST_EVENTS },
	{ { "--doctor", 0, NULL, "say what this host allows" }, ACTION_DOCTOR },
	{ { "--help", 'h', NULL, "print this help" }, ACTION_HELP },
	{ { "--version", 'V', NULL, "print the version" }, ACTION_VERSION },
};
/* clang-format on */

#define FLAGS_COUNT (SETTINGS_COUNT + ARRAY_SIZE(other_flags))

static struct flag flag_at(size_t index)
{
	struct flag flag = { 0 };

	if (index >= SETTINGS_COUNT)
		return other_flags[index - SETTINGS_COUNT].flag;
	snprintf(flag.name, sizeof(flag.name), "--%s", settings[index].key);
	for (char *c = flag.name; (c = strchr(c, '_'));)
		*c = '-';
	flag.argument = settings[index].argument;
	flag.help = settings[index].help;
	return flag;
}

static int next_flag(struct flag_parser *parser, struct flag_use *use, struct error *error)
{
	int r = flag_next(parser, use, error);
	struct flag flag;

	if (r <= 0)
		return r;
	if (use->index == FLAG_OPERAND)
		return error_set(error, -EINVAL, "unexpected argument \"%s\"; see --help",
				 use->value);
	/* After "--socket --doctor", the daemon must not start with a socket of that name. */
	flag = flag_at(use->index);
	if (use->value == parser->next[-1] && skip_prefix(use->value, "--"))
		return flag_refuse_missing(&flag, error);
	return 1;
}

static int set_action(struct config *config, size_t index, struct error *error)
{
	enum action action = other_flags[index - SETTINGS_COUNT].action;

	if (config->action == ACTION_HELP || config->action == action)
		return 0;
	if (config->action != ACTION_RUN && action != ACTION_HELP)
		return error_set(error, -EINVAL, "%s cannot go with another action",
				 other_flags[index - SETTINGS_COUNT].flag.name);
	config->action = action;
	return 0;
}

/* The first pass takes the flags that say what to do and which file to read. */
static int apply_early(struct config *config, const struct flag_use *use, const char **path,
		       struct error *error)
{
	if (use->index > FLAG_JSON)
		return set_action(config, use->index, error);
	if (use->index == FLAG_JSON)
		config->json = true;
	if (use->index == FLAG_PRIVATE)
		config->is_private = true;
	if (use->index == FLAG_SELF_TEST)
		config->self_test = true;
	if (use->index != FLAG_CONFIG)
		return 0;
	if (*path || !*use->value)
		return error_set(error, -EINVAL, "--config takes one file; others go in FILE.d");
	*path = use->value;
	return 0;
}

static int apply_definition(struct config *config, enum section section, const struct flag *flag,
			    const char *text, struct error *error)
{
	auto_free char *key = strndup(text, strcspn(text, " ="));
	struct config_entry entry = { section, key, .origin = flag->name };

	if (!key)
		return error_no_memory(error);
	text += strlen(key);
	text += strspn(text, " ");
	if (*text++ != '=')
		return error_set(error, -EINVAL, "%s needs %s", flag->name, flag->argument);
	entry.value = text + strspn(text, " ");
	config_normalize_key(key);
	return config_apply(config, &entry, error);
}

/* The second pass comes after the files, so that flags win. */
static int apply_late(struct config *config, const struct flag_use *use, struct error *error)
{
	struct flag flag = flag_at(use->index);
	struct config_entry entry = { .value = use->value, .origin = flag.name };

	if (use->index == FLAG_METRIC)
		return apply_definition(config, SECTION_METRICS, &flag, use->value, error);
	if (use->index == FLAG_LABEL)
		return apply_definition(config, SECTION_LABELS, &flag, use->value, error);
	if (use->index >= SETTINGS_COUNT)
		return 0;
	entry.key = settings[use->index].key;
	entry.append = settings[use->index].list && streq(config->origins[use->index], flag.name);
	return config_apply(config, &entry, error);
}

static int check_together(const struct config *config, struct error *error)
{
	if (config->json && config->action != ACTION_LIST_EVENTS &&
	    config->action != ACTION_DOCTOR && config->action != ACTION_HELP)
		return error_set(error, -EINVAL, "--json goes with --list-events or --doctor");
	if (config->self_test && config->action != ACTION_DOCTOR && config->action != ACTION_HELP)
		return error_set(error, -EINVAL, "--self-test goes with --doctor");
	if (config->plain_socket && streq(config->plain_socket, config->socket))
		return error_set(error, -EINVAL, "%s: plain_socket and socket are both %s",
				 config_origin(config, "plain_socket"), config->socket);
	return 0;
}

static bool needs_files(enum action action)
{
	return action != ACTION_HELP && action != ACTION_VERSION && action != ACTION_LIST_EVENTS;
}

/* The list of events must work whatever is wrong with the files, and needs one setting of them. */
static int borrow_event_tables(struct config *config, const char *path, struct error *error)
{
	CLEANUP(config_free) struct config *files = config_new();
	struct config_entry entry = { .key = "event_tables" };

	if (!files || config_read_files(files, path, NULL) < 0)
		return 0;
	entry.value = files->event_tables ?: "off";
	entry.origin = config_origin(files, entry.key);
	return config_apply(config, &entry, error);
}

int config_load(int argc, char *const *argv, struct config **config, struct error *error)
{
	CLEANUP(config_free) struct config *loaded = config_new();
	struct flag_parser early = { flag_at, FLAGS_COUNT, .next = argv + 1, .end = argv + argc };
	struct flag_parser late = early;
	struct flag_use use;
	const char *path = NULL;
	int r = 0;

	if (!loaded)
		return error_no_memory(error);
	while (r == 0 && (r = next_flag(&early, &use, error)) > 0)
		r = apply_early(loaded, &use, &path, error);
	if (loaded->is_private && !path)
		path = "/dev/null";
	if (r == 0 && needs_files(loaded->action))
		r = config_read_files(loaded, path, error);
	else if (r == 0 && loaded->action == ACTION_LIST_EVENTS)
		r = borrow_event_tables(loaded, path, error);
	while (r == 0 && (r = next_flag(&late, &use, error)) > 0)
		r = apply_late(loaded, &use, error);
	if (r == 0)
		r = check_together(loaded, error);
	if (r == 0)
		*config = TAKE(loaded);
	return r;
}

static void print_default(FILE *out, const struct setting *setting)
{
	char min[SETTING_NUMBER_SIZE], max[SETTING_NUMBER_SIZE];

	fprintf(out, "          default: %s", setting->initial);
	if (setting->kind != SETTING_TEXT)
		fprintf(out, " (%s to %s)", setting_format(setting, setting->min, min),
			setting_format(setting, setting->max, max));
	fputc('\n', out);
}

void config_print_help(FILE *out)
{
	fputs("Usage: cgperfd [FLAG]...\n"
	      "Counts perf events system-wide and for every cgroup, and serves them as JSON.\n\n"
	      "Settings (each is also a key in " CONFIG_PATH "; flags win):\n",
	      out);
	for (size_t i = 0; i < FLAGS_COUNT; i++) {
		struct flag flag = flag_at(i);

		if (i == FLAG_CONFIG)
			fputs("\nOther flags:\n", out);
		flag_print_help(out, &flag, HELP_COLUMN);
		if (i < SETTINGS_COUNT)
			print_default(out, &settings[i]);
	}
	fputs("\nExit status: 0 success, 1 failure, 2 wrong usage or config.\n"
	      "See cgperfd(8) and cgperf.conf(5).\n",
	      out);
}
