/* SPDX-License-Identifier: MIT */
/* What a query is answered from. */
#pragma once

#include "archive/reach.h"
#include "encode/encode.h"
#include "history/source.h"
#include "query/group-totals.h"

/* It may change between steps, but for `source`. Then call answer_rewind(). */
struct answer_context {
	const struct block_source *source; /* it has no intervals if there is only an archive */
	struct event_set *events;	   /* those counted now */
	const struct metric_set *metrics;
	struct origin origin;

	/* For /metrics with `group_by`. Clear them if totals begin again. */
	struct tallies *tallies;

	const struct reach *archive; /* NULL if there is none */
	const char *settings;	     /* for an export: see archive/settings.h */
};

static inline void origin_to_author(const struct origin *origin, struct author *author)
{
	snprintf(author->host, sizeof(author->host), "%s", origin->host);
	snprintf(author->instance, sizeof(author->instance), "%s", origin->instance);
	snprintf(author->engine, sizeof(author->engine), "%s", origin->engine);
}
