/* SPDX-License-Identifier: MIT */
/* cgperfctl waits. */
#include "commands/commands.h"
#include "util/terminal.h"
#include "views/coverage.h"
#include "views/wait-list.h"

int command_waits(const struct options *options, struct cgperf_client *client)
{
	CLEANUP(cgperf_waits_free) struct cgperf_waits *waits = NULL;
	struct error error;
	int r = cgperf_get_waits(client, options_query(options), &waits, &error);

	if (r < 0)
		return complain_of_request(r, &error);
	notice_coverage(cgperf_waits_heading(waits));
	if (options->value[FLAG_CSV])
		return print_waits_csv(waits, stdout);
	if (!options->value[FLAG_JSON])
		return print_waits_table(waits, stdout);
	print_json(stdout, cgperf_waits_json(waits));
	return 0;
}
