/* SPDX-License-Identifier: MIT */
#include "options/check.h"

#include "options/usage.h"
#include "util/terminal.h"

static int check_flags(const struct options *options)
{
	static const enum flag_id clashes[][2] = {
		{ FLAG_SOCKET, FLAG_URL },
		{ FLAG_JSON, FLAG_CSV },
		{ FLAG_FORMAT, FLAG_CSV },
		{ FLAG_SELF, FLAG_TOTAL },
		{ FLAG_PER_CPU, FLAG_TOTAL },
		{ FLAG_REPLAY, FLAG_CGROUP },
		{ FLAG_REPLAY, FLAG_DEPTH },
		{ FLAG_REPLAY, FLAG_TOP },
		{ FLAG_REPLAY, FLAG_EVENTS },
		{ FLAG_REPLAY, FLAG_LABEL },
		{ FLAG_REPLAY, FLAG_GROUP_BY },
		{ FLAG_GROUP_BY, FLAG_TOTAL },
		{ FLAG_VS_WINDOW, FLAG_VS_SINCE },
		{ FLAG_FROM, FLAG_SINCE },
		{ FLAG_TO, FLAG_AT },
		{ FLAG_FROM, FLAG_NOW },
		{ FLAG_TO, FLAG_NOW },
		{ FLAG_VS_FROM, FLAG_VS_SINCE },
		{ FLAG_VS_TO, FLAG_VS_AT },
		{ FLAG_ARCHIVE, FLAG_SOCKET },
		{ FLAG_ARCHIVE, FLAG_URL },
		{ FLAG_ARCHIVE, FLAG_NOW },
		{ FLAG_REPLAY, FLAG_ARCHIVE },
		{ FLAG_REPLAY, FLAG_AT },
	};

	for (size_t flag = 0; flag < FLAGS; flag++)
		if (options->value[flag] && !command_takes(options->command, flag))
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

/* With a time it reads the history, and without one it looks at the present. */
static int check_ps(const struct options *options, bool timed)
{
	static const enum flag_id of_present[] = { FLAG_DURATION, FLAG_EVENTS, FLAG_BY };
	static const enum flag_id of_history[] = { FLAG_LABEL, FLAG_TOP };

	for (size_t i = 0; timed && i < ARRAY_SIZE(of_present); i++)
		if (options->value[of_present[i]])
			return complain(-EINVAL,
					"ps with a time has CPU time only, and does not take %s",
					flag_infos[of_present[i]].flag.name);
	for (size_t i = 0; !timed && i < ARRAY_SIZE(of_history); i++)
		if (options->value[of_history[i]])
			return complain(-EINVAL,
					"ps takes %s only with a time, such as --window 1min",
					flag_infos[of_history[i]].flag.name);
	if (!timed && options->value[FLAG_ARCHIVE])
		return complain(-EINVAL, "ps takes --archive only with a time, such as --at 03:10");
	if (!timed && options->cgroup_count != 1)
		return complain(-EINVAL, "ps needs one cgroup, such as / or redis.service, "
					 "or a time, such as --window 1min");
	if (options->value[FLAG_BY] && !options->value[FLAG_DURATION])
		return complain(-EINVAL, "ps has counts to sort --by only with --duration");
	return 0;
}

static int check_why(const struct options *options)
{
	if (options->cgroup_count > 1)
		return complain(-EINVAL, "why takes one cgroup, or none for the whole host");
	if (options->cgroup_count && (options->value[FLAG_TOP] || options->value[FLAG_LABEL]))
		return complain(-EINVAL, "why has a list to cut with %s only without a cgroup",
				options->value[FLAG_TOP] ? "--top" : "--label");
	return 0;
}

int check_usage(const struct options *options, bool timed)
{
	if (options->command == COMMANDS)
		return complain(-EINVAL, "no command; see cgperfctl --help");
	if (options->command == COMMAND_PS && check_ps(options, timed) < 0)
		return -EINVAL;
	if (options->command == COMMAND_WHY && check_why(options) < 0)
		return -EINVAL;
	if (options->command == COMMAND_RUN && !options->arguments)
		return complain(-EINVAL, "run needs a command: cgperfctl run -- CMD...");
	if ((options->command == COMMAND_EXPORT || options->command == COMMAND_REPORT) &&
	    !options->value[FLAG_OUTPUT])
		return complain(-EINVAL, "%s needs a file to write: cgperfctl %s -o FILE",
				command_infos[options->command].name,
				command_infos[options->command].name);
	return check_flags(options);
}
