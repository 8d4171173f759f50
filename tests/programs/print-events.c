/* SPDX-License-Identifier: MIT */
/*
 * Prints how each list of events is encoded, for comparing with perf. $SYSFS_PATH and $PERF_CPUID
 * give another machine, as they do to perf, and $EVENT_TABLES gives the tables.
 */
#include "../fixtures/event-text.h"

int main(int argc, char **argv)
{
	const struct event_sources sources = { getenv("SYSFS_PATH") ?: "/sys",
					       getenv("EVENT_TABLES") };
	CLEANUP(event_lookup_free) struct event_lookup *lookup = NULL;

	if (event_lookup_new(&sources, &lookup, NULL) < 0)
		return EXIT_FAILURE;
	for (int i = 1; i < argc; i++)
		puts(events_as_text_on(lookup, argv[i]));
	return EXIT_SUCCESS;
}
