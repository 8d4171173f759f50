/* SPDX-License-Identifier: MIT */
/* events and doctor. cgperfd does their work, so that their answers are what it would find. */
#include "commands/delegate.h"

#include <libgen.h>

#include "commands/commands.h"
#include "util/terminal.h"

/* Returns only if there is no such program to run. */
static void try_exec(const char *directory, const char *relative, const char **arguments)
{
	auto_free char *path = NULL;

	if (asprintf(&path, "%s/%s", directory, relative) >= 0)
		execv(path, (char *const *)arguments);
}

int exec_cgperfd(const char **arguments)
{
	auto_free char *self = realpath("/proc/self/exe", NULL);

	if (self) {
		const char *directory = dirname(self);

		try_exec(directory, "cgperfd", arguments);
		try_exec(directory, "../sbin/cgperfd", arguments);
	}
	try_exec(SBINDIR, "cgperfd", arguments);
	execvp("cgperfd", (char *const *)arguments);
	return complain(-ENOENT, "cannot run cgperfd from beside cgperfctl, " SBINDIR
				 " or PATH: %m (it must be "
				 "installed, though it need not be running)");
}

static const char *socket_to_check(const struct options *options)
{
	const char *from_environment = getenv("CGPERF_SOCKET");

	if (options->value[FLAG_SOCKET] || !from_environment || !*from_environment)
		return options->value[FLAG_SOCKET];
	return from_environment;
}

static int delegate(const struct options *options, const char *mode)
{
	const char *arguments[9] = { "cgperfd", mode }, **end = arguments + 2;

	if (options->value[FLAG_JSON])
		*end++ = "--json";
	if (options->value[FLAG_SELF_TEST])
		*end++ = "--self-test";
	if (socket_to_check(options)) {
		*end++ = "--socket";
		*end++ = socket_to_check(options);
	}
	if (options->value[FLAG_CONFIG]) {
		*end++ = "--config";
		*end++ = options->value[FLAG_CONFIG];
	}
	return exec_cgperfd(arguments);
}

int command_events(const struct options *options)
{
	return delegate(options, "--list-events");
}

int command_doctor(const struct options *options)
{
	return delegate(options, "--doctor");
}
