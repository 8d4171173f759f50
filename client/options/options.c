/* SPDX-License-Identifier: MIT */
#include "options/options.h"

#include "common/duration.h"
#include "common/number.h"
#include "common/suggest.h"
#include "options/usage.h"
#include "util/terminal.h"

#define TIMEOUT_MAX_NS (86400 * NS_PER_S)
#define WHY_WINDOW "10s"

void options_clear(struct options *options)
{
	for (size_t i = 0; i < options->query_length; i++)
		free(options->query[i]);
	free(options->query);
	*options = (struct options){ 0 };
}

static int add_parameter(struct options *options, enum flag_id flag, const char *value)
{
	char *parameter;

	if (asprintf(&parameter, "%s=%s", flag_infos[flag].parameter, value) < 0)
		return complain_no_memory();
	options->query[options->query_length++] = parameter;
	return 0;
}

static struct flag flag_at(size_t index)
{
	return flag_infos[index].flag;
}

static int set_flag(struct options *options, enum flag_id id, const char *value)
{
	const struct flag *flag = &flag_infos[id].flag;
	struct error error;

	if (flag->argument && !*value)
		return complain(flag_refuse_missing(flag, &error), "%s", error.text);
	if (flag->argument && options->value[id] && id != FLAG_CGROUP)
		return complain(-EINVAL, "%s is given twice", flag->name);
	options->value[id] = flag->argument ? value : "1";
	return id == FLAG_CGROUP ? add_parameter(options, id, value) : 0;
}

static int take_command(struct options *options, const char *word)
{
	struct suggestion suggestion = { .typed = word };

	if (streq(word, "help"))
		return set_flag(options, FLAG_HELP, "");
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
	if (options->command == COMMAND_PS || options->command == COMMAND_WHY ||
	    options->command == COMMAND_WAITS)
		return set_flag(options, FLAG_CGROUP, word);
	return complain(-EINVAL, "%s takes no argument such as \"%s\"%s",
			command_infos[options->command].name, word,
			word[0] == '/' ? "; name a cgroup with --cgroup" : "");
}

/* The first operand of run starts its CMD, whose flags are not ours. */
static int take_words(struct options *options, int argc, char **argv)
{
	struct flag_parser parser = { flag_at, FLAGS, argv + 1, argv + argc, false };
	struct flag_use use;
	struct error error;
	int r = 0;

	while (!options->arguments && (r = flag_next(&parser, &use, &error)) > 0) {
		if (use.index != FLAG_OPERAND)
			r = set_flag(options, use.index, use.value);
		else if (options->command == COMMAND_RUN)
			options->arguments = argv + (parser.next - argv) - 1;
		else
			r = take_operand(options, use.value);
		if (r < 0)
			return r;
	}
	return r < 0 ? complain(r, "%s", error.text) : 0;
}

static int check_flags(const struct options *options)
{
	static const enum flag_id clashes[][2] = {
		{ FLAG_SOCKET, FLAG_URL },    { FLAG_JSON, FLAG_CSV },
		{ FLAG_FORMAT, FLAG_CSV },    { FLAG_SELF, FLAG_TOTAL },
		{ FLAG_PER_CPU, FLAG_SELF },  { FLAG_PER_CPU, FLAG_TOTAL },
		{ FLAG_REPLAY, FLAG_CGROUP }, { FLAG_REPLAY, FLAG_DEPTH },
		{ FLAG_REPLAY, FLAG_TOP },    { FLAG_REPLAY, FLAG_EVENTS },
	};

	for (size_t flag = 0; flag < FLAGS; flag++)
		if (options->value[flag] && !(flag_infos[flag].commands & 1U << options->command))
			return complain(-EINVAL, "%s does not take %s",
					command_infos[options->command].name,
					flag_infos[flag].flag.name);
	for (size_t i = 0; i < ARRAY_SIZE(clashes); i++)
		if (options->value[clashes[i][0]] && options->value[clashes[i][1]])
			return complain(-EINVAL, "%s and %s do not go together",
					flag_infos[clashes[i][0]].flag.name,
					flag_infos[clashes[i][1]].flag.name);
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
	if (options->command == COMMAND_WHY && options->query_length > 1)
		return complain(-EINVAL, "why takes one cgroup, or none for the whole host");
	if (options->command == COMMAND_WHY && options->query_length && options->value[FLAG_TOP])
		return complain(-EINVAL, "why has a list to cut with --top only without a cgroup");
	if (options->command == COMMAND_RUN && !options->arguments)
		return complain(-EINVAL, "run needs a command: cgperfctl run -- CMD...");
	return check_flags(options);
}

static int read_count(const struct options *options, enum flag_id flag, uint64_t *count)
{
	const char *text = options->value[flag];

	if (text && number_parse_range(text, 1, UINT64_MAX, count, NULL) < 0)
		return complain(-EINVAL, "%s is a whole number from 1, not \"%s\"",
				flag_infos[flag].flag.name, text);
	return 0;
}

static int read_numbers(struct options *options)
{
	const char *timeout = options->value[FLAG_TIMEOUT];
	uint64_t ns = CGPERF_DEFAULT_TIMEOUT_MS * NS_PER_MS;

	if (timeout && (duration_parse(timeout, &ns) < 0 || ns < NS_PER_MS || ns > TIMEOUT_MAX_NS))
		return complain(-EINVAL, "--timeout is a time from 1ms to 24h, not \"%s\"",
				timeout);
	options->timeout_ms = (unsigned)(ns / NS_PER_MS);
	return read_count(options, options->command == COMMAND_WHY ? FLAG_TOP : FLAG_COUNT,
			  &options->count);
}

/* top, ps and why sort for themselves, and top has a key to undo --active. */
static bool is_passed_on(const struct options *options, enum flag_id flag)
{
	if (flag == FLAG_BY && (options->command == COMMAND_PS || options->command == COMMAND_TOP))
		return options->value[FLAG_TOP];
	if (flag == FLAG_TOP && options->command == COMMAND_WHY)
		return false;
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
	r = take_words(options, argc, argv);
	if (r < 0 || options->value[FLAG_HELP] || options->value[FLAG_VERSION])
		return r;
	r = check_command(options);
	if (options->command == COMMAND_WHY && !options->value[FLAG_SINCE])
		options->value[FLAG_WINDOW] = options->value[FLAG_WINDOW] ?: WHY_WINDOW;
	for (int flag = 0; r >= 0 && flag < FLAGS; flag++)
		if (options->value[flag] && is_passed_on(options, flag))
			r = add_parameter(options, flag, options->value[flag]);
	return r < 0 ? r : read_numbers(options);
}

const char *options_cgroup(const struct options *options)
{
	return options->value[FLAG_CGROUP] ? skip_prefix(options->query[0], "cgroup=") : NULL;
}

int options_client(const struct options *options, struct cgperf_client **client)
{
	const char *url = options->value[FLAG_URL];
	struct error error;
	int r = url ? cgperf_client_new_url(url, client, &error)
		    : cgperf_client_new(options->value[FLAG_SOCKET], client, &error);

	if (r < 0)
		return complain(r, "%s", error.text);
	cgperf_client_set_timeout(*client, options->timeout_ms);
	return 0;
}
