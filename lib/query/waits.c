/* SPDX-License-Identifier: MIT */
#include "query/waits.h"

#define PAIR_COST 100
#define GROUP_PAIR_COST 2000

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

static int add_to_groups(struct wait_selector *selector, const struct group_by *by,
			 const struct pair *pair)
{
	struct pair key = { .kind = pair->kind }, *sum;

	key.waiter.group = group_get(&selector->groups, by, pair->waiter.path, 0);
	if (pair->holder.path)
		key.holder.group = group_get(&selector->groups, by, pair->holder.path, 0);
	if (!key.waiter.group || (pair->holder.path && !key.holder.group))
		return -ENOMEM;
	sum = pair_find(&selector->group_pairs, &key) ?: pair_insert(&selector->group_pairs, &key);
	if (!sum)
		return -ENOMEM;
	sum->ns = count_add(sum->ns, pair->ns);
	return 0;
}

static int list_pairs(struct wait_selector *selector, const struct group_by *by,
		      const struct pair_table *pairs, int64_t *budget)
{
	struct wait_selection *selection = selector->selection;

	for (; selector->next_pair < pairs->count; selector->next_pair++) {
		const struct pair *pair = &pairs->pairs[selector->next_pair];

		if (!budget_spend(budget, by->count ? GROUP_PAIR_COST : PAIR_COST))
			return -EAGAIN;
		if (pair->ns == 0 || !members_have(&selector->waiters, pair->waiter.path))
			continue;
		if (by->count == 0)
			selection->pairs[selection->count++] = pair;
		else if (add_to_groups(selector, by, pair) < 0)
			return -ENOMEM;
	}
	for (; selection->count < selector->group_pairs.count; selection->count++)
		selection->pairs[selection->count] = &selector->group_pairs.pairs[selection->count];
	return 0;
}

static int largest_first(const void *left, const void *right, UNUSED const void *userdata)
{
	const struct pair *a = left, *b = right;

	return COMPARE(b->ns, a->ns);
}

int select_waits_step(struct wait_selector *selector, const struct query *query,
		      const struct snapshot *snapshot, uint64_t most, int64_t *budget,
		      struct error *error)
{
	struct wait_selection *selection = selector->selection;
	int r = check_counted(snapshot, error);

	if (r < 0)
		return r;
	if (!selection) {
		selection =
			malloc(sizeof(*selection) + snapshot->waits.count * sizeof(struct pair *));
		if (!selection)
			return -ENOMEM;
		selection->count = 0;
		selector->selection = selection;
	}
	r = members_step(&selector->waiters, query, snapshot, budget, error);
	if (r == 0)
		r = list_pairs(selector, &query->group_by, &snapshot->waits, budget);
	if (r == 0)
		r = sort_step(&selector->sort, selection->pairs, selection->count, largest_first,
			      NULL, budget);
	if (r == 0)
		selection->count = MIN(selection->count, most ?: SIZE_MAX);
	return r;
}

void wait_selector_clear_at(struct wait_selector *selector)
{
	free(selector->selection);
	members_clear(&selector->waiters);
	groups_release(&selector->groups, BUDGET_UNLIMITED);
	pair_table_clear(&selector->group_pairs);
	sort_clear(&selector->sort);
	*selector = (struct wait_selector){ 0 };
}
