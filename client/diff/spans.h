/* SPDX-License-Identifier: MIT */
/* The requests that `diff` makes. */
#pragma once

#include "options/options.h"

enum side {
	BEFORE, /* the span that the --vs flags choose */
	AFTER,
	SIDES,
};

struct spans {
	/* The first replies, which say how much of each span has no record. */
	struct cgperf_snapshot *headings[SIDES];
	struct query_list times[SIDES]; /* each chooses its span again */
	/* Each has groups, or one row for each path, with the counts that the path is ranked by. */
	struct cgperf_snapshot *of[SIDES];
};

void spans_clear(struct spans *spans);
#define auto_spans __attribute__((cleanup(spans_clear)))

int spans_get(struct spans *spans, struct cgperf_client *client, const struct options *options,
	      struct error *error);
