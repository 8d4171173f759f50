/* SPDX-License-Identifier: MIT */
/* cgperfctl diff. */
#include "commands/commands.h"
#include "diff/print.h"
#include "util/terminal.h"
#include "views/coverage.h"

#define CHANGES_IN_TABLE 15 /* with the lines around them, they fit in 24 */

static void report_coverage(const struct spans *spans)
{
	for (enum side side = 0; side < SIDES; side++) {
		struct coverage coverage = { 0 };

		notice_missed(spans->headings[side]);
		coverage_add(&coverage, spans->headings[side]);
		coverage_report(&coverage,
				side == BEFORE ? "the span to compare with" : SPAN_ASKED_FOR);
	}
}

int command_diff(const struct options *options, struct cgperf_client *client)
{
	bool is_table = !options->value[FLAG_JSON] && !options->value[FLAG_CSV];
	struct change_options wanted = {
		.by = options->value[FLAG_BY],
		.events = options->value[FLAG_EVENTS],
		.top = options->top
			       ?: is_table ? CHANGES_IN_TABLE
					   : SIZE_MAX,
		.only_active = options->value[FLAG_ACTIVE],
	};
	auto_spans struct spans spans = { 0 };
	auto_changes struct changes changes = { 0 };
	struct error error;
	int r = spans_get(&spans, client, options, &error);

	if (r == 0)
		r = changes_make(&changes, &spans, &wanted, &error);
	if (r < 0)
		return complain_of_request(r, &error);
	report_coverage(&spans);
	if (is_table)
		return print_changes_table(&changes, stdout);
	return options->value[FLAG_CSV] ? print_changes_csv(&changes, stdout)
					: print_changes_json(&changes, stdout);
}
