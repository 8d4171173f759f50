/* SPDX-License-Identifier: MIT */
#include "options/usage.h"

#define ONLY(command) (1U << COMMAND_##command)
#define ALL ((1U << COMMANDS) - 1)
#define ASKING (ALL & ~(ONLY(EVENTS) | ONLY(DOCTOR)))
#define PRINTING (ONLY(SNAPSHOT) | ONLY(WATCH) | ONLY(HISTORY))
#define FILTERING (PRINTING | ONLY(TOP))

const struct command_info command_infos[COMMANDS] = {
	[COMMAND_SNAPSHOT] = { "snapshot", "", "show the latest interval, or an earlier one" },
	[COMMAND_WATCH] = { "watch", "", "show each interval as it ends" },
	[COMMAND_HISTORY] = { "history", "", "show each interval that the daemon has kept" },
	[COMMAND_TOP] = { "top", "", "browse the counts on a full screen; ? lists the keys" },
	[COMMAND_PS] = { "ps", " CGROUP", "list the processes of a subtree, or count them" },
	[COMMAND_RUN] = { "run", " -- CMD...", "count a command and all its descendants" },
	[COMMAND_STATUS] = { "status", "", "show the daemon's engine, events, limits and costs" },
	[COMMAND_EVENTS] = { "events", "", "list what this machine can count" },
	[COMMAND_DOCTOR] = { "doctor", "", "check what this host allows, and say how to mend it" },
};

/* clang-format off */
const struct flag_info flag_infos[FLAGS] = {
	[FLAG_SOCKET] = { "socket", 0, "PATH", NULL, ALL,
		"instead of $CGPERF_SOCKET or " CGPERF_DEFAULT_SOCKET },
	[FLAG_URL] = { "url", 0, "URL", NULL, ASKING,
		"ask over TCP; HOST:PORT will do" },
	[FLAG_TIMEOUT] = { "timeout", 0, "TIME", NULL, ASKING,
		"how long to wait for the daemon (default: 10s)" },
	[FLAG_JSON] = { "json", 0, NULL, NULL, ALL & ~ONLY(TOP),
		"write JSON, one document to a line" },
	[FLAG_CSV] = { "csv", 0, NULL, NULL, PRINTING | ONLY(PS) | ONLY(RUN),
		"write comma-separated values" },
	[FLAG_CGROUP] = { "cgroup", 0, "PATH", "cgroup", FILTERING | ONLY(PS),
		"only this subtree; may repeat, may be a glob" },
	[FLAG_DEPTH] = { "depth", 0, "N", "depth", FILTERING,
		"only N levels below it" },
	[FLAG_EVENTS] = { "events", 'e', "KEY,...", "events", FILTERING | ONLY(PS) | ONLY(RUN),
		"only these events" },
	[FLAG_ACTIVE] = { "active", 0, NULL, "active", FILTERING,
		"only cgroups that ran" },
	[FLAG_TOP] = { "top", 0, "N", "top", FILTERING,
		"only the N cgroups whose own counts are highest" },
	[FLAG_BY] = { "by", 0, "KEY", "by", FILTERING | ONLY(PS),
		"the event to rank or sort by" },
	[FLAG_RAW] = { "raw", 0, NULL, "raw", PRINTING,
		"add raw counts, and the times enabled and running" },
	[FLAG_PER_CPU] = { "per-cpu", 0, NULL, "per_cpu", ONLY(SNAPSHOT) | ONLY(WATCH),
		"split each row by CPU" },
	[FLAG_WINDOW] = { "window", 0, "TIME", "window", ONLY(SNAPSHOT),
		"merge the intervals of this length of time" },
	[FLAG_SINCE] = { "since", 0, "SEQ", "since", PRINTING,
		"the intervals after SEQ; snapshot merges them" },
	[FLAG_AT] = { "at", 0, "WHEN", "at", ONLY(SNAPSHOT),
		"the interval at a time: epoch seconds, or -2min" },
	[FLAG_NOW] = { "now", 0, NULL, "now", ONLY(SNAPSHOT),
		"the interval in progress, so far" },
	[FLAG_FORMAT] = { "format", 0, "keyed", "format", ONLY(SNAPSHOT),
		"write totals as JSON objects with short keys" },
	[FLAG_SELF] = { "self", 0, NULL, NULL, FILTERING,
		"show own counts, without those of descendants" },
	[FLAG_TOTAL] = { "total", 0, NULL, NULL, PRINTING,
		"show counts since each cgroup was first seen" },
	[FLAG_FLAT] = { "flat", 0, NULL, NULL, FILTERING,
		"show a list of paths, not a tree" },
	[FLAG_COUNT] = { "count", 'n', "N", NULL, ONLY(WATCH) | ONLY(HISTORY),
		"stop after N intervals" },
	[FLAG_REPLAY] = { "replay", 0, "FILE", NULL, ONLY(TOP),
		"play what `watch --json` wrote" },
	[FLAG_DURATION] = { "duration", 0, "TIME", "duration", ONLY(PS),
		"count each process for this long, up to 60s" },
	[FLAG_OUTPUT] = { "output", 'o', "FILE", NULL, ONLY(RUN),
		"report in FILE, not on stderr" },
	[FLAG_WAIT] = { "wait", 0, NULL, NULL, ONLY(RUN),
		"also wait for descendants that outlive the command" },
	[FLAG_CONFIG] = { "config", 0, "FILE", NULL, ONLY(EVENTS) | ONLY(DOCTOR),
		"the daemon's config file" },
	[FLAG_HELP] = { "help", 'h', NULL, NULL, ALL,
		"show this help" },
	[FLAG_VERSION] = { "version", 0, NULL, NULL, ALL,
		"show the version" },
};
/* clang-format on */

#define HELP_COLUMN 24

static void print_item(int used, const char *help)
{
	printf("%*s%s\n", HELP_COLUMN - used, "", help);
}

static void print_flag(const struct flag_info *flag)
{
	int used = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");

	used += printf("--%s %s", flag->name, flag->argument ?: "");
	print_item(used, flag->help);
}

static void print_commands(void)
{
	printf("Usage: cgperfctl [FLAG]... COMMAND [FLAG]...\n"
	       "Shows what cgperfd counts.\n\n"
	       "Commands:\n");
	for (size_t i = 0; i < COMMANDS; i++)
		print_item(printf("  %s%s", command_infos[i].name, command_infos[i].arguments),
			   command_infos[i].help);
	printf("\nFlags (`cgperfctl COMMAND --help` shows those of one command):\n");
}

void print_help(enum command command)
{
	if (command == COMMANDS)
		print_commands();
	else
		printf("Usage: cgperfctl %s [FLAG]...%s\n  %s\n\nFlags:\n",
		       command_infos[command].name, command_infos[command].arguments,
		       command_infos[command].help);
	for (size_t i = 0; i < FLAGS; i++)
		if (command == COMMANDS || flag_infos[i].commands & 1U << command)
			print_flag(&flag_infos[i]);
}
