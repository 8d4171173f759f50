/* SPDX-License-Identifier: MIT */
#include "query/rank.h"

#include <math.h>

#define COUNT_COST 20
#define METRIC_COST 150

struct rank {
	const struct row *row;
	long double value; /* holds any count exactly; NAN if it was not measured */
};

/* Most first, what was not measured last, and equals in the selection's order. */
static int compare_ranks(const void *left, const void *right, UNUSED const void *userdata)
{
	const struct rank *a = left, *b = right;

	if (isnan(a->value) || isnan(b->value))
		return !!isnan(a->value) - !!isnan(b->value);
	return COMPARE(b->value, a->value);
}

/* The plan is made anew for each step, as a reload may come between them. */
static int value_rows(struct ranking *ranking, const struct query *query,
		      const struct snapshot *snapshot, const struct metric_set *metrics,
		      const struct selection *selection, int64_t *budget)
{
	const struct event_choice *choice = &selection->events;
	CLEANUP(metric_plan_free)
	struct metric_plan *plan =
		choice->by_metric ? metric_plan_new(metrics, snapshot->events) : NULL;
	int metric = plan ? find_metric(plan, query->by) : -ENOENT;

	if (choice->by_metric && !plan)
		return -ENOMEM;
	for (; ranking->valued < selection->row_count; ranking->valued++) {
		const struct row *row = selection->rows[ranking->valued];
		const struct amount *amounts = selection_own_amounts(selection, snapshot, row);
		struct rank *rank = &ranking->ranks[ranking->valued];

		if (!budget_spend(budget, plan ? METRIC_COST : COUNT_COST))
			return -EAGAIN;
		*rank = (struct rank){ row, NAN };
		if (metric >= 0)
			rank->value = row_metric(plan, metric, snapshot, row, amounts);
		else if (!plan && amount_is_measured(&amounts[choice->by]))
			rank->value = amounts[choice->by].value;
		ranking->order[ranking->valued] = rank;
	}
	return 0;
}

int rank_step(struct ranking *ranking, const struct query *query, const struct snapshot *snapshot,
	      const struct metric_set *metrics, struct selection *selection, int64_t *budget)
{
	int r;

	if (ranking->done)
		return 0;
	if (!ranking->ranks) {
		ranking->ranks = reallocarray(NULL, selection->row_count + 1, sizeof(struct rank));
		ranking->order =
			reallocarray(NULL, selection->row_count + 1, sizeof(struct rank *));
	}
	if (!ranking->ranks || !ranking->order)
		return -ENOMEM;
	r = value_rows(ranking, query, snapshot, metrics, selection, budget)
		    ?: sort_step(&ranking->sort, ranking->order, selection->row_count,
				 compare_ranks, NULL, budget);
	if (r < 0)
		return r;
	selection->row_count = MIN(selection->row_count, query->top);
	for (size_t i = 0; i < selection->row_count; i++)
		selection->rows[i] = ranking->order[i]->row;
	ranking->done = true;
	return 0;
}

void ranking_clear(struct ranking *ranking)
{
	free(ranking->ranks);
	free(ranking->order);
	sort_clear(&ranking->sort);
	*ranking = (struct ranking){ 0 };
}
