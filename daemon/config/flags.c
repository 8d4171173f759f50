/* SPDX-License-Identifier: MIT */
/*
 * The command line. It is not read with getopt, which keeps state between calls and takes
 * abbreviations that a flag added later would break.
 */
#include "common/suggest.h"
#include "config/entry.h"

#define FLAG_SIZE 32

struct flag {
	char name[FLAG_SIZE];
	const char *argument; /* NULL if it takes none */
	const char *help;
	enum {
		FLAG_SETTING,
		FLAG_METRIC,
		FLAG_LABEL,
		FLAG_CONFIG,
		FLAG_JSON,
		FLAG_ACTION,
	} kind;
	enum action action;
};

/* clang-format off */
static const struct flag other_flags[] = {
	{ "--metric", "NAME=FORMULA", "define a metric; may repeat", .kind = FLAG_METRIC },
	{ "--label", "NAME=RULE", "define a label rule; may repeat", .kind = FLAG_LABEL },
	{ "--config", "FILE", "read FILE, then FILE.d/*.conf", .kind = FLAG_CONFIG },
	{ "--check-config", NULL, "check the config, print it and exit",
	  FLAG_ACTION, ACTION_CHECK_CONFIG },
	{ "--list-events", NULL, "list what this machine can count",
	  FLAG_ACTION, ACTION_LIST_EVENTS },
	{ "--doctor", NULL, "say what this host allows", FLAG_ACTION, ACTION_DOCTOR },
	{ "--json", NULL, "JSON from --list-events or --doctor", .kind = FLAG_JSON },
	{ "--help", NULL, "print this help (-h)", FLAG_ACTION, ACTION_HELP },
	{ "--version", NULL, "print the version (-V)", FLAG_ACTION, ACTION_VERSION },
};
/* clang-format on */

#define FLAGS_COUNT (SETTINGS_COUNT + ARRAY_SIZE(other_flags))

/* A flag as it was given. */
struct argument {
	size_t flag; /* for flag_at(); a setting's flag has the index of the setting */
	const char *value;
};

static struct flag flag_at(size_t index)
{
	struct flag flag = { .kind = FLAG_SETTING };

	if (index >= SETTINGS_COUNT)
		return other_flags[index - SETTINGS_COUNT];
	snprintf(flag.name, sizeof(flag.name), "--%s", settings[index].key);
	for (char *c = flag.name; (c = strchr(c, '_'));)
		*c = '-';
	flag.argument = settings[index].argument;
	flag.help = settings[index].help;
	return flag;
}

static int find_flag(const char *word, size_t *index, struct error *error)
{
	const char *full = streq(word, "-h") ? "--help" : streq(word, "-V") ? "--version" : word;
	auto_free char *name = strndup(full, strcspn(full, "="));
	struct suggestion suggestion = { .typed = name };

	if (!name)
		return error_no_memory(error);
	if (word[0] != '-')
		return error_set(error, -EINVAL, "unexpected argument \"%s\"; see --help", word);
	for (size_t i = 0; i < FLAGS_COUNT; i++) {
		struct flag flag = flag_at(i);

		if (streq(flag.name, name)) {
			*index = i;
			return 0;
		}
		/* An abbreviation is nearer to its flag than the count of edits says. */
		if (skip_prefix(flag.name, name) && strlen(name) > strlen("--"))
			suggestion = (struct suggestion){ .typed = flag.name };
		suggestion_offer(&suggestion, flag.name);
		suggestion.typed = name;
	}
	return error_set(error, -EINVAL, "unknown flag %.100s (the nearest is %s); see --help",
			 name, suggestion.nearest);
}

/* Reads the flag at argv[*next] with its value, and moves past them. */
static int next_argument(int argc, char *const *argv, int *next, struct argument *argument,
			 struct error *error)
{
	const char *word = argv[(*next)++], *equals = strchr(word, '=');
	int r = find_flag(word, &argument->flag, error);
	struct flag flag;

	if (r < 0)
		return r;
	flag = flag_at(argument->flag);
	argument->value = equals ? equals + 1 : "";
	if (equals && !flag.argument)
		return error_set(error, -EINVAL, "%s takes no value", flag.name);
	if (equals || !flag.argument)
		return 0;
	if (*next == argc || skip_prefix(argv[*next], "--"))
		return error_set(error, -EINVAL, "%s needs a value: %s", flag.name, flag.argument);
	argument->value = argv[(*next)++];
	return 0;
}

static int set_action(struct config *config, const struct flag *flag, struct error *error)
{
	if (config->action == ACTION_HELP || config->action == flag->action)
		return 0;
	if (config->action != ACTION_RUN && flag->action != ACTION_HELP)
		return error_set(error, -EINVAL, "%s cannot go with another action", flag->name);
	config->action = flag->action;
	return 0;
}

/* The first pass takes the flags that say what to do and which file to read. */
static int apply_early(struct config *config, const struct argument *argument, const char **path,
		       struct error *error)
{
	struct flag flag = flag_at(argument->flag);

	if (flag.kind == FLAG_ACTION)
		return set_action(config, &flag, error);
	if (flag.kind == FLAG_JSON)
		config->json = true;
	if (flag.kind != FLAG_CONFIG)
		return 0;
	if (*path || !*argument->value)
		return error_set(error, -EINVAL, "--config takes one file; others go in FILE.d");
	*path = argument->value;
	return 0;
}

static int apply_definition(struct config *config, const struct flag *flag, const char *text,
			    struct error *error)
{
	auto_free char *key = strndup(text, strcspn(text, " ="));
	struct config_entry entry = { flag->kind == FLAG_METRIC ? SECTION_METRICS : SECTION_LABELS,
				      key, .origin = flag->name };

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
static int apply_late(struct config *config, const struct argument *argument, struct error *error)
{
	struct flag flag = flag_at(argument->flag);
	struct config_entry entry = { .value = argument->value, .origin = flag.name };

	if (flag.kind == FLAG_METRIC || flag.kind == FLAG_LABEL)
		return apply_definition(config, &flag, argument->value, error);
	if (flag.kind != FLAG_SETTING)
		return 0;
	entry.key = settings[argument->flag].key;
	entry.append =
		settings[argument->flag].list && streq(config_origin(config, entry.key), flag.name);
	return config_apply(config, &entry, error);
}

static int check_together(const struct config *config, struct error *error)
{
	if (config->json && config->action != ACTION_LIST_EVENTS &&
	    config->action != ACTION_DOCTOR && config->action != ACTION_HELP)
		return error_set(error, -EINVAL, "--json goes with --list-events or --doctor");
	if (config->plain_socket && streq(config->plain_socket, config->socket))
		return error_set(error, -EINVAL, "%s: plain_socket and socket are both %s",
				 config_origin(config, "plain_socket"), config->socket);
	return 0;
}

static bool needs_files(enum action action)
{
	return action != ACTION_HELP && action != ACTION_VERSION && action != ACTION_LIST_EVENTS;
}

int config_load(int argc, char *const *argv, struct config **config, struct error *error)
{
	CLEANUP(config_free) struct config *loaded = config_new();
	struct argument argument = { 0 };
	const char *path = NULL;
	int r = 0;

	if (!loaded)
		return error_no_memory(error);
	for (int next = 1; r == 0 && next < argc;)
		r = next_argument(argc, argv, &next, &argument, error)
			    ?: apply_early(loaded, &argument, &path, error);
	if (r == 0 && needs_files(loaded->action))
		r = config_read_files(loaded, path, error);
	for (int next = 1; r == 0 && next < argc;)
		r = next_argument(argc, argv, &next, &argument, error)
			    ?: apply_late(loaded, &argument, error);
	if (r == 0)
		r = check_together(loaded, error);
	if (r == 0)
		*config = TAKE(loaded);
	return r;
}

static void print_default(FILE *out, const struct setting *setting)
{
	char min[SETTING_NUMBER_SIZE], max[SETTING_NUMBER_SIZE];

	fprintf(out, "      default: %s", setting->initial);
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

		if (flag.kind == FLAG_CONFIG)
			fputs("\nOther flags:\n", out);
		fprintf(out, "  %s %-*s %s\n", flag.name, 25 - (int)strlen(flag.name),
			flag.argument ?: "", flag.help);
		if (flag.kind == FLAG_SETTING)
			print_default(out, &settings[i]);
	}
	fputs("\nExit status: 0 success, 1 failure, 2 wrong usage or config.\n"
	      "See cgperfd(8) and cgperf.conf(5).\n",
	      out);
}
