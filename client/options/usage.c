/* SPDX-License-Identifier: MIT */
#include "options/usage.h"

#define ONLY(command) (1U << COMMAND_##command)
#define ALL ((1U << COMMANDS) - 1)
#define ASKING (ALL & ~(ONLY(EVENTS) | ONLY(DOCTOR)))
#define PRINTING (ONLY(SNAPSHOT) | ONLY(WATCH) | ONLY(HISTORY))
#define SHOWING (PRINTING | ONLY(TOP))
#define FILTERING (SHOWING | ONLY(DIFF))
#define BLAMING (ONLY(WHY) | ONLY(WAITS))
#define MERGING (ONLY(SNAPSHOT) | ONLY(DIFF) | BLAMING | ONLY(PS))
#define WRITING (ONLY(EXPORT) | ONLY(REPORT))
#define SPANNING (MERGING | ONLY(HISTORY) | WRITING)

const struct command_info command_infos[COMMANDS] = {
	[COMMAND_SNAPSHOT] = { "snapshot", "", "show the latest interval, or an earlier one" },
	[COMMAND_WATCH] = { "watch", "", "show each interval as it ends" },
	[COMMAND_HISTORY] = { "history", "", "show each recent interval, or those of a span" },
	[COMMAND_DIFF] = { "diff", "", "show what changed from one span of time to another" },
	[COMMAND_TOP] = { "top", "", "browse the counts on a full screen; ? lists the keys" },
	[COMMAND_WHY] = { "why", " [CGROUP]",
			  "say what held a cgroup up, or who was held up most" },
	[COMMAND_WAITS] = { "waits", " [CGROUP]", "show who waited for a CPU behind whom" },
	[COMMAND_PS] = { "ps", " [CGROUP]", "list processes, or the busiest of an earlier time" },
	[COMMAND_RUN] = { "run", " -- CMD...", "count a command and all its descendants" },
	[COMMAND_EXPORT] = { "export", " -o FILE", "write a span of time to one small file" },
	[COMMAND_REPORT] = { "report", " -o FILE", "write a span of time as one page with charts" },
	[COMMAND_STATUS] = { "status", "", "show the daemon's engine, events, limits and costs" },
	[COMMAND_EVENTS] = { "events", "", "list what this machine can count" },
	[COMMAND_DOCTOR] = { "doctor", "", "check what this host allows, and say how to mend it" },
};

/* clang-format off */
const struct flag_info flag_infos[FLAGS] = {
	[FLAG_SOCKET] = { { "--socket", 0, "PATH",
		"instead of $CGPERF_SOCKET or " CGPERF_DEFAULT_SOCKET }, NULL, ALL },
	[FLAG_URL] = { { "--url", 0, "URL", "ask over TCP; HOST:PORT will do" },
		NULL, ASKING },
	[FLAG_ARCHIVE] = { { "--archive", 0, "PATH",
		"read an archive directory or an export, with no daemon" },
		NULL, SPANNING | ONLY(TOP) | ONLY(STATUS) },
	[FLAG_TIMEOUT] = { { "--timeout", 0, "TIME",
		"how long to wait for the daemon (default: 10s)" }, NULL, ASKING },
	[FLAG_JSON] = { { "--json", 0, NULL, "write JSON, one document to a line" },
		NULL, ALL & ~(ONLY(TOP) | WRITING) },
	[FLAG_CSV] = { { "--csv", 0, NULL, "write comma-separated values" },
		NULL, PRINTING | ONLY(DIFF) | ONLY(WAITS) | ONLY(PS) | ONLY(RUN) },
	[FLAG_CGROUP] = { { "--cgroup", 0, "CGROUP",
		"only this subtree, by name, path or glob; may repeat" },
		"cgroup", FILTERING | BLAMING | ONLY(PS) | ONLY(REPORT) },
	[FLAG_LABEL] = { { "--label", 0, "NAME=GLOB", "only cgroups with this label; may repeat" },
		"label", FILTERING | BLAMING | ONLY(PS) | ONLY(REPORT) },
	[FLAG_GROUP_BY] = { { "--group-by", 0, "NAME,...",
		"add up the cgroups that share these labels" },
		"group_by", FILTERING | ONLY(WAITS) | ONLY(REPORT) },
	[FLAG_DEPTH] = { { "--depth", 0, "N", "only N levels below it" },
		"depth", FILTERING },
	[FLAG_EVENTS] = { { "--events", 'e', "KEY,...",
		"only these events, or for run any; may repeat" },
		"events", FILTERING | ONLY(PS) | ONLY(RUN) },
	[FLAG_ACTIVE] = { { "--active", 0, NULL, "only cgroups that ran" },
		"active", FILTERING },
	[FLAG_TOP] = { { "--top", 0, "N", "only the N highest rows" },
		"top", FILTERING | BLAMING | ONLY(PS) },
	[FLAG_BY] = { { "--by", 0, "KEY", "the event or metric to rank or sort by" },
		"by", FILTERING | ONLY(PS) },
	[FLAG_RAW] = { { "--raw", 0, NULL, "add raw counts, and the times enabled and running" },
		"raw", PRINTING },
	[FLAG_PER_CPU] = { { "--per-cpu", 0, NULL, "split each row by CPU" },
		"per_cpu", ONLY(SNAPSHOT) | ONLY(WATCH) },
	[FLAG_WINDOW] = { { "--window", 0, "TIME", "merge the intervals of this length of time" },
		"window", SPANNING },
	[FLAG_SINCE] = { { "--since", 0, "SEQ", "the intervals after SEQ" },
		"since", ONLY(WATCH) | ONLY(HISTORY) | MERGING | ONLY(REPORT) },
	[FLAG_AT] = { { "--at", 0, "WHEN", "the interval at a time, such as 03:10 or -2min" },
		"at", SPANNING | ONLY(TOP) },
	[FLAG_FROM] = { { "--from", 0, "WHEN", "the start of a span, such as 'yesterday 22:00'" },
		"from", SPANNING | ONLY(WATCH) },
	[FLAG_TO] = { { "--to", 0, "WHEN", "its end (default: now)" },
		"to", SPANNING },
	[FLAG_STEP] = { { "--step", 0, "TIME", "merge the intervals into steps of this length" },
		"step", ONLY(HISTORY) | WRITING },
	[FLAG_NOW] = { { "--now", 0, NULL, "the interval in progress, so far" },
		"now", ONLY(SNAPSHOT) | ONLY(WAITS) | ONLY(PS) },
	[FLAG_VS_WINDOW] = { { "--vs-window", 0, "TIME",
		"the length of the other span (default: the same)" }, "window", ONLY(DIFF) },
	[FLAG_VS_SINCE] = { { "--vs-since", 0, "SEQ",
		"start the other span after SEQ" }, "since", ONLY(DIFF) },
	[FLAG_VS_AT] = { { "--vs-at", 0, "WHEN",
		"its end (default: where the first span starts)" }, "at", ONLY(DIFF) },
	[FLAG_VS_FROM] = { { "--vs-from", 0, "WHEN", "the start of the other span" },
		"from", ONLY(DIFF) },
	[FLAG_VS_TO] = { { "--vs-to", 0, "WHEN", "its end (default: so that both are as long)" },
		"to", ONLY(DIFF) },
	[FLAG_FORMAT] = { { "--format", 0, "keyed",
		"write totals as JSON objects with short keys" }, "format", ONLY(SNAPSHOT) },
	[FLAG_SELF] = { { "--self", 0, NULL, "show own counts, without those of descendants" },
		NULL, SHOWING },
	[FLAG_TOTAL] = { { "--total", 0, NULL, "show counts since each cgroup was first seen" },
		NULL, PRINTING },
	[FLAG_FLAT] = { { "--flat", 0, NULL, "show a list of paths, not a tree" },
		NULL, SHOWING },
	[FLAG_COUNT] = { { "--count", 'n', "N", "stop after N intervals" },
		NULL, ONLY(WATCH) | ONLY(HISTORY) },
	[FLAG_REPLAY] = { { "--replay", 0, "FILE", "play what `watch --json` wrote" },
		NULL, ONLY(TOP) },
	[FLAG_DURATION] = { { "--duration", 0, "TIME",
		"count each process for this long, up to 60s" }, "duration", ONLY(PS) },
	[FLAG_OUTPUT] = { { "--output", 'o', "FILE", "where to write the export or the report" },
		NULL, ONLY(RUN) | WRITING },
	[FLAG_WAIT] = { { "--wait", 0, NULL, "also wait for descendants that outlive the command" },
		NULL, ONLY(RUN) },
	[FLAG_REPEAT] = { { "--repeat", 'r', "N", "run N times, and give the mean and the spread" },
		NULL, ONLY(RUN) },
	[FLAG_CONFIG] = { { "--config", 0, "FILE", "the daemon's config file" },
		NULL, ONLY(EVENTS) | ONLY(DOCTOR) },
	[FLAG_SELF_TEST] = { { "--self-test", 0, NULL,
		"count workloads of known size, and print a report" }, NULL, ONLY(DOCTOR) },
	[FLAG_HELP] = { { "--help", 'h', NULL, "show this help" },
		NULL, ALL },
	[FLAG_VERSION] = { { "--version", 0, NULL, "show the version" },
		NULL, ALL },
};
/* clang-format on */

static const struct {
	enum command command;
	const char *arguments;
} examples[] = {
	{ COMMAND_SNAPSHOT, "--window 1min --label 'unit=*.service' --group-by unit" },
	{ COMMAND_SNAPSHOT, "--cgroup '/system.slice/**/*.service' --depth 0" },
	{ COMMAND_SNAPSHOT, "--from 'yesterday 22:00' --to 06:00 --top 5" },
	{ COMMAND_WATCH, "--label 'pod=*' --group-by namespace,pod --top 3" },
	{ COMMAND_HISTORY, "--from 03:00 --to 04:00 --step 1min --csv" },
	{ COMMAND_DIFF, "--window 5min --group-by unit --by waiting" },
	{ COMMAND_DIFF, "--from 03:00 --to 03:30 --vs-from 'yesterday 03:00'" },
	{ COMMAND_TOP, "--at 03:10" },
	{ COMMAND_TOP, "--archive night.cgperf" },
	{ COMMAND_WHY, "shop/checkout" },
	{ COMMAND_WHY, "redis.service --from 03:10 --to 03:20" },
	{ COMMAND_WAITS, "--window 1min --group-by namespace" },
	{ COMMAND_PS, "redis.service --at -2min --window 10s" },
	{ COMMAND_EXPORT, "--from 03:00 --to 04:00 -o night.cgperf" },
	{ COMMAND_REPORT, "--from 03:00 --to 04:00 -o night.html" },
	{ COMMAND_REPORT, "--archive night.cgperf --group-by namespace -o night.html" },
};

#define HELP_COLUMN 27

static void print_commands(void)
{
	printf("Usage: cgperfctl [FLAG]... COMMAND [FLAG]...\n"
	       "Shows what cgperfd counts.\n\n"
	       "Commands:\n");
	for (size_t i = 0; i < COMMANDS; i++)
		printf("  %s%-*s%s\n", command_infos[i].name,
		       HELP_COLUMN - 2 - (int)strlen(command_infos[i].name),
		       command_infos[i].arguments, command_infos[i].help);
	printf("\nFlags (`cgperfctl COMMAND --help` shows those of one command):\n");
}

static void print_examples(enum command command)
{
	const char *heading = "\nExamples:\n";

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		if (command != COMMANDS && examples[i].command != command)
			continue;
		printf("%s  $ cgperfctl %s %s\n", heading, command_infos[examples[i].command].name,
		       examples[i].arguments);
		heading = "";
	}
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
		if (command_takes(command, i))
			flag_print_help(stdout, &flag_infos[i].flag, HELP_COLUMN);
	print_examples(command);
}
