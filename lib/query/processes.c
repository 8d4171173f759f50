/* SPDX-License-Identifier: MIT */
#include "query/processes.h"

#define SUM_COST 200

static int largest_first(const void *left, const void *right, UNUSED const void *userdata)
{
	const struct process_sum *a = left, *b = right;

	return COMPARE(b->ns, a->ns);
}

static int list_members(struct process_selector *selector, UNUSED size_t most, int64_t *budget)
{
	struct process_selection *selection = selector->selection;

	for (; selector->next; selector->next = selector->next->hh.next) {
		if (!budget_spend(budget, SUM_COST))
			return -EAGAIN;
		if (members_have(&selector->members, selector->next->key.path))
			selection->sums[selection->count++] = selector->next;
	}
	return 0;
}

static int sort(struct process_selector *selector, UNUSED size_t most, int64_t *budget)
{
	return sort_step(&selector->sort, selector->selection->sums, selector->selection->count,
			 largest_first, NULL, budget);
}

static int gather_the_others(struct process_selector *selector, size_t most, int64_t *budget)
{
	struct process_selection *selection = selector->selection;

	while (selector->kept + selector->gathered_count < selection->count) {
		struct process_sum *sum =
			selection->sums[selector->kept + selector->gathered_count];

		if (!budget_spend(budget, SUM_COST))
			return -EAGAIN;
		if (sum->key.pid && selector->kept < most)
			selection->sums[selector->kept++] = sum;
		else if (process_sums_gather(&selector->gathered, sum) == 0)
			selector->gathered_count++;
		else
			return -ENOMEM;
	}
	selection->count = selector->kept;
	selector->next = selector->gathered;
	return 0;
}

/* A process and its cgroup are timed by different clocks. The cgroup's time is the one to trust. */
static int cut_to_fit(struct process_selector *selector, size_t most, UNUSED int64_t *budget)
{
	struct process_selection *selection = selector->selection;
	size_t count = 0, gathered = 0;

	selection->rest_ns = selection->ns = selector->members.time_ns;
	for (size_t i = 0; i < selection->count; i++) {
		struct process_sum *sum = selection->sums[i];
		uint64_t ns = MIN(sum->ns, selection->rest_ns);

		if (ns == 0 || (!sum->key.pid && ++gathered > most))
			continue;
		selection->rest_ns -= ns;
		selection->last_ns = ns;
		selection->sums[count++] = sum;
	}
	selection->count = count;
	return 0;
}

static int (*const stages[])(struct process_selector *selector, size_t most, int64_t *budget) = {
	list_members, sort, gather_the_others, list_members, sort, cut_to_fit,
};

static int start(struct process_selector *selector, const struct snapshot *snapshot,
		 struct error *error)
{
	if (!snapshot->heading.has_processes)
		return error_set(error, -EOPNOTSUPP,
				 "no processes were kept for that time; that takes the bpf engine "
				 "in the host's pid namespace, and a process_history above 0");
	selector->selection =
		malloc(sizeof(struct process_selection) +
		       HASH_COUNT(snapshot->processes) * sizeof(struct process_sum *));
	if (!selector->selection)
		return -ENOMEM;
	*selector->selection = (struct process_selection){ 0 };
	selector->next = snapshot->processes;
	return 0;
}

int select_processes_step(struct process_selector *selector, const struct query *query,
			  const struct snapshot *snapshot, int64_t *budget, struct error *error)
{
	int r = selector->selection ? 0 : start(selector, snapshot, error);

	if (r == 0)
		r = members_step(&selector->members, query, snapshot, budget, error);
	while (r == 0 && selector->stage < ARRAY_SIZE(stages)) {
		r = stages[selector->stage](selector, query->top ?: QUERY_PROCESSES_TOP, budget);
		selector->stage += r == 0;
	}
	return r;
}

void process_selector_clear_at(struct process_selector *selector)
{
	free(selector->selection);
	members_clear(&selector->members);
	process_sums_release(&selector->gathered, BUDGET_UNLIMITED);
	sort_clear(&selector->sort);
	*selector = (struct process_selector){ 0 };
}
