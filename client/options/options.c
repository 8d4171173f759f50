/* SPDX-License-Identifier: MIT */
#include "options/options.h"

#include "common/duration.h"
#include "common/number.h"
#include "common/suggest.h"
#include "options/usage.h"
#include "output/text.h"

#define TIMEOUT_MAX_NS (86400 * NS_PER_S)

void options_clear(struct options *options)
{
	for (size_t i = 0; i < options->query_length; i++)
		free(options->query[i]);
	free(options->query);
	*options = (struct options){ 0 };
}

static int add_parameter(struct options *options, enum flag flag, const char *value)
{
	char *parameter;

	if (asprintf(&parameter, "%s=%s", flag_infos[flag].parameter, value) < 0)
		return complain_no_memory();
	options->query[options->query_length++] = parameter;
	return 0;
}

static int set_flag(struct options *options, enum flag flag, const char *value)
{
	if (options->value[flag] && flag_infos[flag].argument && flag != FLAG_CGROUP)
		return complain(-EINVAL, "--%s is given twice", flag_infos[flag].name);
	options->value[flag] = value;
	return flag == FLAG_CGROUP ? add_parameter(options, flag, value) : 0;
}

/* The API's spelling, with underscores, is as good as the flag's. */
static bool names_flag(const char *word, size_t length, const char *name)
{
	for (size_t i = 0; i < length; i++)
		if ((word[i] == '_' ? '-' : word[i]) != name[i])
			return false;
	return name[length] == '\0';
}

/* Sets `attached` to a value in the same word, as in --depth=1 or -n1. */
static int find_flag(const char *word, const char **attached)
{
	bool is_long = word[1] == '-';
	size_t length = is_long ? strcspn(word, "=") : 2;
	auto_free char *typed = strndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
	struct suggestion suggestion = { .typed = typed ?: word };

	*attached = word[length] ? word + length + is_long : NULL;
	for (int flag = 0; flag < FLAGS; flag++) {
		const struct flag_info *info = &flag_infos[flag];

		if (is_long ? names_flag(word + 2, length - 2, info->name)
			    : word[1] == info->letter)
			return flag;
		suggestion_offer(&suggestion, info->name);
	}
	if (suggestion.distance > strlen(suggestion.typed) / 2)
		return complain(-EINVAL, "unknown flag %s; see cgperfctl --help", word);
	return complain(-EINVAL, "unknown flag %s; did you mean --%s?", word, suggestion.nearest);
}

/* Leaves `words` at the last one that it used. */
static int take_flag(struct options *options, char ***words)
{
	const char *value;
	int flag = find_flag(**words, &value);
	const struct flag_info *info;

	if (flag < 0)
		return flag;
	info = &flag_infos[flag];
	if (!info->argument && value)
		return complain(-EINVAL, "--%s takes no value", info->name);
	if (info->argument && !value && (*words)[1])
		value = *++*words;
	if (info->argument && (!value || !*value))
		return complain(-EINVAL, "--%s needs a value: %s", info->name, info->argument);
	return set_flag(options, flag, value ?: "1");
}

static int take_command(struct options *options, const char *word)
{
	struct suggestion suggestion = { .typed = word };

	if (streq(word, "help"))
		return set_flag(options, FLAG_HELP, "1");
	for (int command = 0; command < COMMANDS; command++) {
		if (streq(word, command_infos[command].name)) {
			options->command = command;
			return 0;
		}
		suggestion_offer(&suggestion, command_infos[command].name);
	}
	return complain(-EINVAL, "unknown command \"%s\"; the nearest is %s (see cgperfctl --help)",
			word, suggestion.nearest);
}

static int take_operand(struct options *options, const char *word)
{
	if (options->command == COMMANDS)
		return take_command(options, word);
	if (options->command == COMMAND_PS)
		return set_flag(options, FLAG_CGROUP, word);
	return complain(-EINVAL, "%s takes no argument such as \"%s\"%s",
			command_infos[options->command].name, word,
			word[0] == '/' ? "; name a cgroup with --cgroup" : "");
}

/* getopt would take abbreviations, which a later flag can break, and cannot stop at run's CMD. */
static int take_words(struct options *options, char **words)
{
	bool flags_ended = false;
	int r = 0;

	for (; r >= 0 && *words && !options->arguments; words++) {
		if (!flags_ended && streq(*words, "--"))
			flags_ended = true;
		else if (!flags_ended && (*words)[0] == '-' && (*words)[1])
			r = take_flag(options, &words);
		else if (options->command == COMMAND_RUN)
			options->arguments = words;
		else
			r = take_operand(options, *words);
	}
	return r;
}

static int check_flags(const struct options *options)
{
	static const enum flag clashes[][2] = {
		{ FLAG_SOCKET, FLAG_URL },    { FLAG_JSON, FLAG_CSV },
		{ FLAG_FORMAT, FLAG_CSV },    { FLAG_SELF, FLAG_TOTAL },
		{ FLAG_PER_CPU, FLAG_SELF },  { FLAG_PER_CPU, FLAG_TOTAL },
		{ FLAG_REPLAY, FLAG_CGROUP }, { FLAG_REPLAY, FLAG_DEPTH },
		{ FLAG_REPLAY, FLAG_TOP },    { FLAG_REPLAY, FLAG_EVENTS },
	};

	for (size_t flag = 0; flag < FLAGS; flag++)
		if (options->value[flag] && !(flag_infos[flag].commands & 1U << options->command))
			return complain(-EINVAL, "%s does not take --%s",
					command_infos[options->command].name,
					flag_infos[flag].name);
	for (size_t i = 0; i < ARRAY_SIZE(clashes); i++)
		if (options->value[clashes[i][0]] && options->value[clashes[i][1]])
			return complain(-EINVAL, "--%s and --%s do not go together",
					flag_infos[clashes[i][0]].name,
					flag_infos[clashes[i][1]].name);
	return 0;
}

static int check_command(const struct options *options)
{
	if (options->command == COMMANDS)
		return complain(-EINVAL, "no command; see cgperfctl --help");
	if (options->command == COMMAND_PS && options->query_length != 1)
		return complain(-EINVAL, "ps needs one cgroup, such as / or /system.slice");
	if (options->command == COMMAND_PS && options->value[FLAG_BY] &&
	    !options->value[FLAG_DURATION])
		return complain(-EINVAL, "ps has counts to sort --by only with --duration");
	if (options->command == COMMAND_RUN && !options->arguments)
		return complain(-EINVAL, "run needs a command: cgperfctl run -- CMD...");
	return check_flags(options);
}

static int read_numbers(struct options *options)
{
	const char *timeout = options->value[FLAG_TIMEOUT], *count = options->value[FLAG_COUNT];
	uint64_t ns = CGPERF_DEFAULT_TIMEOUT_MS * NS_PER_MS;

	if (timeout && (duration_parse(timeout, &ns) < 0 || ns < NS_PER_MS || ns > TIMEOUT_MAX_NS))
		return complain(-EINVAL, "--timeout is a time from 1ms to 24h, not \"%s\"",
				timeout);
	options->timeout_ms = (unsigned)(ns / NS_PER_MS);
	if (count && number_parse_range(count, 1, UINT64_MAX, &options->count, NULL) < 0)
		return complain(-EINVAL, "--count is a whole number from 1, not \"%s\"", count);
	return 0;
}

/* top and ps sort for themselves, and top has a key to undo --active. */
static bool is_passed_on(const struct options *options, enum flag flag)
{
	if (flag == FLAG_BY && (options->command == COMMAND_PS || options->command == COMMAND_TOP))
		return options->value[FLAG_TOP];
	if (flag == FLAG_ACTIVE && options->command == COMMAND_TOP)
		return false;
	return flag_infos[flag].parameter && flag != FLAG_CGROUP;
}

int options_parse(struct options *options, int argc, char **argv)
{
	int r;

	*options = (struct options){ .command = COMMANDS };
	options->query = calloc((size_t)argc + 1, sizeof(*options->query));
	if (!options->query)
		return complain_no_memory();
	r = take_words(options, argv + (argc > 0));
	if (r < 0 || options->value[FLAG_HELP] || options->value[FLAG_VERSION])
		return r;
	r = check_command(options);
	for (int flag = 0; r >= 0 && flag < FLAGS; flag++)
		if (options->value[flag] && is_passed_on(options, flag))
			r = add_parameter(options, flag, options->value[flag]);
	return r < 0 ? r : read_numbers(options);
}

int options_client(const struct options *options, struct cgperf_client **client)
{
	const char *url = options->value[FLAG_URL];
	struct cgperf_error error;
	int r = url ? cgperf_client_new_url(url, client, &error)
		    : cgperf_client_new(options->value[FLAG_SOCKET], client, &error);

	if (r < 0)
		return complain(r, "%s", error.text);
	cgperf_client_set_timeout(*client, options->timeout_ms);
	return 0;
}
