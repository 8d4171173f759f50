/* SPDX-License-Identifier: MIT */
#include <locale.h>

#include "commands/commands.h"
#include "names/resolve.h"
#include "options/usage.h"
#include "util/terminal.h"

#define EXIT_USAGE 2

static int ask(struct options *options)
{
	static int (*const commands[COMMANDS])(const struct options *, struct cgperf_client *) = {
		[COMMAND_SNAPSHOT] = command_snapshot, [COMMAND_WATCH] = command_watch,
		[COMMAND_HISTORY] = command_history,   [COMMAND_DIFF] = command_diff,
		[COMMAND_TOP] = command_top,	       [COMMAND_WHY] = command_why,
		[COMMAND_WAITS] = command_waits,       [COMMAND_PS] = command_ps,
		[COMMAND_STATUS] = command_status,     [COMMAND_EXPORT] = command_export,
		[COMMAND_REPORT] = command_report,
	};
	CLEANUP(cgperf_client_free) struct cgperf_client *client = NULL;
	int r = options->value[FLAG_REPLAY] ? 0 : options_client(options, &client);

	return r ?: resolve_cgroups(options, client) ?: commands[options->command](options, client);
}

static int dispatch(struct options *options)
{
	static int (*const standalone[COMMANDS])(const struct options *) = {
		[COMMAND_RUN] = command_run,
		[COMMAND_EVENTS] = command_events,
		[COMMAND_DOCTOR] = command_doctor,
	};

	if (options->value[FLAG_HELP])
		print_help(options->command);
	else if (options->value[FLAG_VERSION])
		puts("cgperfctl " PACKAGE_VERSION);
	else if (standalone[options->command])
		return standalone[options->command](options);
	else
		return ask(options);
	return 0;
}

int main(int argc, char **argv)
{
	struct options options;
	int r;

	/* Numbers stay in the C locale, for the programs that read them. */
	setlocale(LC_CTYPE, "");
	r = options_parse(&options, argc, argv);
	if (r >= 0)
		r = dispatch(&options);
	if (r == 0)
		r = flush_output(stdout);
	options_clear(&options);
	if (r < 0)
		return r == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
	return r;
}
