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

static int add_to_sum(struct wait_selector *selector, const struct pair *key, uint64_t ns)
{
	struct pair *sum = pair_find(&selector->sums, key) ?: pair_insert(&selector->sums, key);

	if (!sum)
		return -ENOMEM;
	sum->ns = count_add(sum->ns, ns);
	return 0;
}

static int add_to_groups(struct wait_selector *selector, const struct group_by *by,
			 const struct pair *pair)
{
	struct pair key = { .kind = pair->kind };

	key.waiter.group = group_get(&selector->groups, by, pair->waiter.path, 0);
	if (pair->holder.path)
		key.holder.group = group_get(&selector->groups, by, pair->holder.path, 0);
	if (!key.waiter.group || (pair->holder.path && !key.holder.group))
		return -ENOMEM;
	return add_to_sum(selector, &key, pair->ns);
}

/* The first member is the top of the subtree. */
static struct cgroup_path *joined_path(const struct members *members, struct cgroup_path *path)
{
	return path && members_have(members, path) ? members->rows.selection->rows[0]->path : path;
}

static int add_pair(struct wait_selector *selector, const struct query *query,
		    const struct pair *pair)
{
	struct cgroup_path *chosen = query->holders ? pair->holder.path : pair->waiter.path;
	struct pair key;

	if (pair->ns == 0 || !chosen || !members_have(&selector->members, chosen))
		return 0;
	if (query->group_by.count)
		return add_to_groups(selector, &query->group_by, pair);
	if (!query->joined) {
		selector->selection->pairs[selector->selection->count++] = pair;
		return 0;
	}
	key = pair_of_paths(joined_path(&selector->members, pair->waiter.path), pair->kind,
			    joined_path(&selector->members, pair->holder.path));
	return add_to_sum(selector, &key, pair->ns);
}

static int list_pairs(struct wait_selector *selector, const struct query *query,
		      const struct pair_table *pairs, int64_t *budget)
{
	int64_t cost =
		query->group_by.count ? GROUP_PAIR_COST : PAIR_COST * (1 + 3 * query->joined);
	struct wait_selection *selection = selector->selection;

	for (; selector->next_pair < pairs->count; selector->next_pair++) {
		if (!budget_spend(budget, cost))
			return -EAGAIN;
		if (add_pair(selector, query, &pairs->pairs[selector->next_pair]) < 0)
			return -ENOMEM;
	}
	for (; selection->count < selector->sums.count; selection->count++)
		selection->pairs[selection->count] = &selector->sums.pairs[selection->count];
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
	r = members_step(&selector->members, query, snapshot, budget, error);
	if (r == 0)
		r = list_pairs(selector, query, &snapshot->waits, budget);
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
	members_clear(&selector->members);
	groups_release(&selector->groups, BUDGET_UNLIMITED);
	pair_table_clear(&selector->sums);
	sort_clear(&selector->sort);
	*selector = (struct wait_selector){ 0 };
}
