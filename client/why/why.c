/* SPDX-License-Identifier: MIT */
/* cgperfctl why. */
#include "commands/commands.h"
#include "util/terminal.h"
#include "views/coverage.h"
#include "why/ask.h"
#include "why/print.h"
#include "why/suspects.h"

#define VICTIMS_LISTED 10

static bool lacks_every_wait(const struct cgperf_snapshot *snapshot)
{
	return measure_lack(snapshot, MEASURE_WAITED) &&
	       measure_lack(snapshot, MEASURE_THROTTLED) && measure_lack(snapshot, MEASURE_BLOCKED);
}

int command_why(const struct options *options, struct cgperf_client *client)
{
	auto_replies struct replies replies = { 0 };
	auto_findings struct findings findings = { 0 };
	struct error error;
	int r = ask_daemon(client, options, &replies, &error);

	if (r < 0)
		return complain_of_request(r, &error);
	notice_coverage(replies.subject);
	if (findings_make(&findings, &replies, options->top ?: VICTIMS_LISTED) < 0)
		return complain_no_memory();
	findings_add_processes(&findings, client);
	r = options->value[FLAG_JSON] ? print_findings_json(&findings, stdout)
				      : print_findings_text(&findings, stdout);
	return r == 0 && lacks_every_wait(replies.subject) ? EXIT_FAILURE : r;
}
