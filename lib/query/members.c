/* SPDX-License-Identifier: MIT */
#include "query/members.h"

#define PATH_COST 100

/* It borrows the strings. */
static struct query *filters_of(const struct query *query)
{
	struct query *filters = malloc(sizeof(*filters));

	if (!filters)
		return NULL;
	*filters = (struct query){ .cgroup_count = query->cgroup_count,
				   .label_count = query->label_count,
				   .depth = UINT32_MAX };
	memcpy(filters->cgroups, query->cgroups, sizeof(query->cgroups));
	memcpy(filters->labels, query->labels, sizeof(query->labels));
	return filters;
}

static bool has_all(const struct members *members)
{
	return members->filters->cgroup_count == 0 && members->filters->label_count == 0;
}

bool members_have(const struct members *members, struct cgroup_path *path)
{
	struct pair key = pair_of_paths(path, HOLDER_OTHER, NULL);

	return has_all(members) || pair_find(&members->paths, &key);
}

int members_step(struct members *members, const struct query *query,
		 const struct snapshot *snapshot, int64_t *budget, struct error *error)
{
	const struct selection *rows;
	int r;

	if (!members->filters && !(members->filters = filters_of(query)))
		return error_no_memory(error);
	r = select_step(&members->rows, members->filters, snapshot, NULL, budget, error);
	rows = members->rows.selection;
	/* In a scrape, a path that has lost its cgroup still has a series. */
	if (r == 0 && query->route != ROUTE_METRICS)
		r = selection_check_matched(rows, snapshot, error);
	for (; r == 0 && members->next_row < rows->row_count; members->next_row++) {
		const struct row *row = rows->rows[members->next_row];
		struct pair key = pair_of_paths(row->path, HOLDER_OTHER, NULL);

		if (!budget_spend(budget, PATH_COST))
			return -EAGAIN;
		if (!members_have(members, row->path) && !pair_insert(&members->paths, &key))
			return error_no_memory(error);
		members->time_ns = count_add(members->time_ns, row->time_ns);
	}
	return r;
}

void members_clear(struct members *members)
{
	selector_clear_at(&members->rows);
	free(members->filters);
	pair_table_clear(&members->paths);
	*members = (struct members){ 0 };
}
