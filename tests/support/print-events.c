/* SPDX-License-Identifier: MIT */
/* Prints how a list of events is encoded on this machine, for comparing with perf. */
#include "event-text.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		puts(events_as_text("/sys", argv[i]));
	return EXIT_SUCCESS;
}
