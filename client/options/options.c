/* SPDX-License-Identifier: MIT */
#include "options/options.h"

#include "archive/archive-client.h"
#include "common/duration.h"
#include "common/number.h"
#include "common/suggest.h"
#include "options/check.h"
#include "options/usage.h"
#include "util/terminal.h"

#define TIMEOUT_MAX_NS (86400 * NS_PER_S)
#define PAST_ARCHIVE_NS (3600 * NS_PER_S) /* a time just past a file's end is not yesterday's */
#define WHY_WINDOW "10s"
#define REPORT_WINDOW "1h"
#define FAR_FUTURE "9000000000" /* a file may be from a clock that was ahead of ours */

static const enum flag_id times[] = {
	FLAG_WINDOW, FLAG_SINCE, FLAG_AT, FLAG_FROM, FLAG_TO, FLAG_NOW
};

void options_clear(struct options *options)
{
	query_list_clear(&options->query);
	free(options->events);
	*options = (struct options){ 0 };
}

static void add_parameter(struct query_list *query, enum flag_id flag, const char *value)
{
	query_list_add(query, "%s=%s", flag_infos[flag].parameter, value);
}

static bool may_repeat(enum flag_id flag)
{
	return flag == FLAG_CGROUP || flag == FLAG_LABEL;
}

bool options_have_time(const struct options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (options->value[times[i]])
			return true;
	return false;
}

bool options_have_span(const struct options *options)
{
	return options->value[FLAG_FROM] || options->value[FLAG_TO] || options->value[FLAG_STEP];
}

void options_add_time(const struct options *options, struct query_list *query)
{
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (options->value[times[i]])
			add_parameter(query, times[i], options->value[times[i]]);
}

static struct flag flag_at(size_t index)
{
	return flag_infos[index].flag;
}

static bool is_apt(size_t flag, const void *userdata)
{
	const struct options *options = userdata;

	return command_takes(options->command, flag);
}

/* As with perf, -e may be given once for each event. */
static int add_events(struct options *options, const char *more)
{
	char *all;

	if (asprintf(&all, "%s,%s", options->value[FLAG_EVENTS], more) < 0)
		return complain_no_memory();
	free(options->events);
	options->value[FLAG_EVENTS] = options->events = all;
	return 0;
}

static int set_flag(struct options *options, enum flag_id id, const char *value)
{
	const struct flag *flag = &flag_infos[id].flag;
	struct error error;

	if (flag->argument && !*value)
		return complain(flag_refuse_missing(flag, &error), "%s", error.text);
	if (id == FLAG_EVENTS && options->value[id])
		return add_events(options, value);
	if (flag->argument && options->value[id] && !may_repeat(id))
		return complain(-EINVAL, "%s is given twice", flag->name);
	options->value[id] = flag->argument ? value : "1";
	options->cgroup_count += id == FLAG_CGROUP;
	if (may_repeat(id))
		add_parameter(&options->query, id, value);
	return 0;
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
			command_takes(options->command, FLAG_CGROUP)
				? "; name a cgroup with --cgroup"
				: "");
}

/* The first operand of run starts its CMD, whose flags are not ours. */
static int take_words(struct options *options, int argc, char **argv)
{
	struct flag_parser parser = {
		flag_at, FLAGS, argv + 1, argv + argc, false, is_apt, options
	};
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

static int read_count(const struct options *options, enum flag_id flag, uint64_t *count)
{
	const char *text = options->value[flag];

	if (text && number_parse_range(text, 1, UINT64_MAX, count, NULL) < 0)
		return complain(-EINVAL, "%s is a whole number from 1, not \"%s\"",
				flag_infos[flag].flag.name, text);
	return 0;
}

static int read_step(struct options *options)
{
	const char *text = options->command == COMMAND_REPORT ? options->value[FLAG_STEP] : NULL;

	if (text && (duration_parse(text, &options->step_ns) < 0 || options->step_ns == 0))
		return complain(-EINVAL, "--step is a time such as 1min, not \"%s\"", text);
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
	return read_step(options) ?: read_count(options, FLAG_TOP, &options->top)
		       ?: read_count(options, FLAG_REPEAT, &options->repeat)
		       ?: read_count(options, FLAG_COUNT, &options->count);
}

int options_parse_when(const struct options *options, const char *typed, const struct when *start,
		       struct when *when, struct error *error)
{
	const char *path = options->value[FLAG_ARCHIVE];
	uint64_t present_ns = now_ns(CLOCK_REALTIME);
	int r = when_parse(typed, present_ns, start, when, error);
	uint64_t end_ns = r == 0 && path && when->is_time_of_day ? archive_end_ns(path) : 0;

	if (!end_ns)
		return r;
	return when_parse(typed, MIN(present_ns, end_ns + PAST_ARCHIVE_NS), start, when, error);
}

static int read_time(struct options *options, enum flag_id flag, const struct when *start,
		     struct when *when)
{
	const char *name = flag_infos[flag].flag.name, *typed = options->value[flag];
	struct error error;

	if (!typed)
		return 0;
	if (options_parse_when(options, typed, start, when, &error) < 0)
		return complain(-EINVAL, "%s \"%s\": %s", name, typed, error.text);
	if (*when->remark.text)
		notice("%s: %s", name, when->remark.text);
	if (start && when->epoch_ns <= start->epoch_ns)
		return complain(-EINVAL, "%s \"%s\" is not after the start of its span", name,
				typed);
	options->value[flag] = when->text;
	return 0;
}

static int read_span(struct options *options, enum flag_id from, enum flag_id to, enum flag_id at,
		     enum flag_id window, struct span_flags *span)
{
	const struct when *start = options->value[from] ? &span->from : NULL;

	if (start && options->value[window] && (options->value[to] || options->value[at]))
		return complain(-EINVAL, "a span with a start and an end does not take %s",
				flag_infos[window].flag.name);
	return read_time(options, from, NULL, &span->from)
		       ?: read_time(options, to, start, &span->to)
		       ?: read_time(options, at, start, &span->at);
}

static int read_spans(struct options *options)
{
	return read_span(options, FLAG_FROM, FLAG_TO, FLAG_AT, FLAG_WINDOW, &options->span)
		       ?: read_span(options, FLAG_VS_FROM, FLAG_VS_TO, FLAG_VS_AT, FLAG_VS_WINDOW,
				    &options->vs_span);
}

/* One interval would tell why and report nothing. A report of a file is of all that it has. */
static void set_default_span(struct options *options)
{
	const char **value = options->value;

	if ((options->command != COMMAND_WHY && options->command != COMMAND_REPORT) ||
	    value[FLAG_SINCE] || value[FLAG_FROM] || value[FLAG_WINDOW])
		return;
	options->has_default_span = !options_have_time(options);
	if (options->command == COMMAND_WHY)
		value[FLAG_WINDOW] = WHY_WINDOW;
	else if (!value[FLAG_ARCHIVE] || !options->has_default_span)
		value[FLAG_WINDOW] = REPORT_WINDOW;
	if (value[FLAG_WINDOW])
		return;
	value[FLAG_FROM] = "0";
	value[FLAG_TO] = FAR_FUTURE;
}

/* top, ps, why and diff sort for themselves, and top has keys to undo --active and --at. */
static bool is_passed_on(const struct options *options, enum flag_id flag)
{
	if (options->command == COMMAND_DIFF)
		return flag == FLAG_GROUP_BY || flag == FLAG_DEPTH;
	if (flag == FLAG_BY && (options->command == COMMAND_PS || options->command == COMMAND_TOP))
		return options->value[FLAG_TOP];
	if (flag == FLAG_TOP && options->command == COMMAND_WHY)
		return false;
	if ((flag == FLAG_ACTIVE || flag == FLAG_AT) && options->command == COMMAND_TOP)
		return false;
	return flag_infos[flag].parameter && !may_repeat(flag);
}

int options_parse(struct options *options, int argc, char **argv)
{
	int r;

	*options = (struct options){ .command = COMMANDS };
	r = take_words(options, argc, argv);
	if (r < 0 || options->value[FLAG_HELP] || options->value[FLAG_VERSION])
		return r;
	r = check_usage(options, options_have_time(options)) ?: read_spans(options);
	set_default_span(options);
	for (int flag = 0; r >= 0 && flag < FLAGS; flag++)
		if (options->value[flag] && is_passed_on(options, flag))
			add_parameter(&options->query, flag, options->value[flag]);
	if (r >= 0 && options->value[FLAG_GROUP_BY] && options->value[FLAG_DEPTH])
		notice("what ran below --depth is in no group; --label chooses whole pods and "
		       "units");
	if (options->query.out_of_memory)
		return complain_no_memory();
	return r < 0 ? r : read_numbers(options);
}

const char *options_cgroup(const struct options *options)
{
	const char *cgroup = NULL;

	for (size_t i = 0; !cgroup && i < options->query.count; i++)
		cgroup = skip_prefix(options->query.items[i], "cgroup=");
	return cgroup;
}

int options_client(const struct options *options, struct cgperf_client **client)
{
	const char *url = options->value[FLAG_URL];
	struct error error;
	int r;

	if (options->value[FLAG_ARCHIVE])
		r = archive_client_new(options->value[FLAG_ARCHIVE], client, &error);
	else if (url)
		r = cgperf_client_new_url(url, client, &error);
	else
		r = cgperf_client_new(options->value[FLAG_SOCKET], client, &error);
	if (r < 0)
		return complain(r, "%s", error.text);
	cgperf_client_set_timeout(*client, options->timeout_ms);
	return 0;
}
