/* SPDX-License-Identifier: MIT */
#include "query/waits.h"

#define PAIR_COST 100

static int check_counted(const struct snapshot *snapshot, struct error *error)
{
	int event = event_set_find_name(snapshot->events, CPU_WAIT_EVENT);

	if (event < 0)
		return error_set(error, -EOPNOTSUPP,
				 "waits are not measured; add " CPU_WAIT_EVENT " to the events");
	if (snapshot->states[event].status != EVENT_EXACT)
		return error_set(error, -EOPNOTSUPP, "there is no " CPU_WAIT_EVENT ": %s",
				 snapshot->states[event].reason
					 ?: "it was not counted all the time");
	return 0;
}

static int start(struct wait_selector *selector, const struct query *query,
		 const struct snapshot *snapshot, struct error *error)
{
	selector->subtrees = calloc(1, sizeof(struct query));
	selector->selection = malloc(sizeof(struct wait_selection) +
				     snapshot->waits.count * sizeof(struct pair *));
	if (!selector->subtrees || !selector->selection)
		return error_no_memory(error);
	selector->selection->count = 0;
	memcpy(selector->subtrees->cgroups, query->cgroups, sizeof(query->cgroups));
	selector->subtrees->cgroup_count = query->cgroup_count;
	selector->subtrees->route = query->route;
	selector->subtrees->depth = UINT32_MAX;
	return check_counted(snapshot, error);
}

static struct pair key_of(struct cgroup_path *waiter)
{
	struct pair key = { 0 };

	key.waiter.path = waiter;
	return key;
}

static int find_waiters(struct wait_selector *selector, const struct snapshot *snapshot,
			int64_t *budget, struct error *error)
{
	const struct selection *rows;
	int r = selector->next_row
			? 0
			: select_step(&selector->rows, selector->subtrees, snapshot, budget, error);

	rows = selector->rows.selection;
	/* In a scrape, a path that has lost its cgroup still has a series. */
	if (r == 0 && selector->subtrees->route == ROUTE_WAITS)
		r = selection_check_matched(rows, snapshot, error);
	for (; r == 0 && selector->next_row < rows->row_count; selector->next_row++) {
		struct pair key = key_of(rows->rows[selector->next_row]->path);

		if (!budget_spend(budget, PAIR_COST))
			return -EAGAIN;
		if (!pair_find(&selector->waiters, &key) && !pair_insert(&selector->waiters, &key))
			return error_no_memory(error);
	}
	return r;
}

static int largest_first(const void *left, const void *right, UNUSED const void *userdata)
{
	const struct pair *a = left, *b = right;

	return (a->ns < b->ns) - (a->ns > b->ns);
}

int select_waits_step(struct wait_selector *selector, const struct query *query,
		      const struct snapshot *snapshot, uint64_t most, int64_t *budget,
		      struct error *error)
{
	int r = selector->selection ? 0 : start(selector, query, snapshot, error);
	struct wait_selection *selection = selector->selection;

	if (r == 0 && query->cgroup_count)
		r = find_waiters(selector, snapshot, budget, error);
	if (r < 0)
		return r;
	for (; selector->next_pair < snapshot->waits.count; selector->next_pair++) {
		const struct pair *pair = &snapshot->waits.pairs[selector->next_pair];
		struct pair key = key_of(pair->waiter.path);

		if (!budget_spend(budget, PAIR_COST))
			return -EAGAIN;
		if (pair->ns > 0 && (!query->cgroup_count || pair_find(&selector->waiters, &key)))
			selection->pairs[selection->count++] = pair;
	}
	r = sort_step(&selector->sort, selection->pairs, selection->count, largest_first, NULL,
		      budget);
	if (r == 0)
		selection->count = MIN(selection->count, most ?: SIZE_MAX);
	return r;
}

void wait_selector_clear_at(struct wait_selector *selector)
{
	free(selector->selection);
	selector_clear_at(&selector->rows);
	free(selector->subtrees);
	pair_table_clear(&selector->waiters);
	sort_clear(&selector->sort);
	*selector = (struct wait_selector){ 0 };
}
