/* SPDX-License-Identifier: MIT */
/* Keeps the `top` rows of a selection, the largest first. */
#pragma once

#include "common/sort.h"
#include "query/events.h"

/* Start from zeros. */
struct ranking {
	struct rank *ranks, **order;
	size_t valued;
	struct sort sort;
	bool done;
};

int rank_step(struct ranking *ranking, const struct query *query, const struct snapshot *snapshot,
	      const struct metric_set *metrics, struct selection *selection, int64_t *budget);
void ranking_clear(struct ranking *ranking);
