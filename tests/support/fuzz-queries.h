/* SPDX-License-Identifier: MIT */
/* What the fuzzers of blocks ask of one. Each reply must be JSON, or a refusal. */
#pragma once

#include <assert.h>
#include <jansson.h>

#include "sample.h"

static inline void ask_all_of_block(const struct sample *sample, struct block *block)
{
	static const char *const targets[] = {
		"/v1/snapshot?from=0&raw=1&top=9", "/v1/snapshot?from=0&format=keyed",
		"/v1/waits?from=0&cgroup=/**",	   "/v1/waits?from=0&group_by=cgroup,pod",
		"/v1/processes?from=0&top=1",	   "/v1/history",
		"/v1/history?step=1min",	   "/v1/export",
	};

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		CLEANUP(query_free) struct query *query = NULL;
		CLEANUP(text_clear) struct text text = { 0 };
		json_auto_t *value = NULL;
		struct error error;
		int r = query_parse(targets[i], &query, &error)
				?: sample_answer_block(sample, block, query, &text, &error);

		assert(r == 0 || r == -EBADMSG || r == -EOPNOTSUPP || r == -E2BIG ||
		       (r == -EINVAL && strstr(error.text, "no event is counted")));
		value = r == 0 ? json_loadb(text.data, text.length, JSON_DISABLE_EOF_CHECK, NULL)
			       : NULL;
		assert(r < 0 || value);
	}
}
