/* SPDX-License-Identifier: MIT */
/* Cuts a selection down to the lines of one screen, for a query with `layout`. */
#pragma once

#include "query/events.h"

#define LABELS_COST 5000 /* of working them out for a path that has none yet */

/* Start from zeros. */
struct screenful {
	struct layout layout;
	size_t described;
};

/* Fails with -EINVAL, and says why, if `sort` names what the snapshot does not have. */
int screenful_step(struct screenful *screen, const struct query *query,
		   const struct snapshot *snapshot, const struct metric_set *metrics,
		   struct selection *selection, int64_t *budget, struct error *error);
