/* SPDX-License-Identifier: MIT */
#include "query/screen.h"

#include <math.h>

#define ROW_COST 60
#define METRIC_COST 300
#define SEARCH_COST 500 /* for each word */

/* Some keys, as the snapshot has them. */
struct sum {
	int metric; /* negative for events */
	size_t events[SORT_KEYS_MAX], count;
};

struct describer {
	const struct query *query;
	const struct snapshot *snapshot;
	const struct selection *selection;
	const struct metric_plan *plan;
	struct sum sort, also;
};

static int find_keys(const struct describer *describer, const char *parameter,
		     const struct sum_keys *keys, struct sum *sum, struct error *error)
{
	const struct metric_plan *plan = keys->count == 1 ? describer->plan : NULL;
	const struct event_set *events = describer->snapshot->events;

	*sum = (struct sum){ .metric = -ENOENT, .count = keys->count };
	for (size_t i = 0; i < keys->count; i++) {
		int event = event_set_find(events, keys->keys[i]);

		if (event < 0 && plan)
			sum->metric = find_metric(plan, keys->keys[i]);
		if (event < 0 && sum->metric < 0)
			return refuse_key(events, plan, parameter, keys->keys[i], error);
		sum->events[i] = (size_t)event;
	}
	return 0;
}

static double add_up(const struct describer *describer, const struct sum *sum,
		     const struct row *row, const struct amount *amounts)
{
	double value = NAN;

	if (sum->metric >= 0)
		return row_metric(describer->plan, sum->metric, describer->snapshot, row, amounts);
	for (size_t i = 0; i < sum->count; i++) {
		size_t event = sum->events[i];

		if (snapshot_has_count(describer->snapshot, row, event, &amounts[event]))
			value = (isnan(value) ? 0 : value) + (double)amounts[event].value;
	}
	return value;
}

static struct layout_value value_of(const struct describer *describer, const struct sum *sum,
				    const struct row *row, const struct amount *own)
{
	double value = add_up(describer, sum, row, own);

	if (describer->query->self || own == row->delta)
		return (struct layout_value){ value, value };
	return (struct layout_value){ add_up(describer, sum, row, row->delta), value };
}

static bool finds_group(const struct query *query, const struct row_group *group)
{
	const char *value = group->values;
	unsigned found = 0;

	for (size_t i = 0; i < query->group_by.count; i++, value += strlen(value) + 1)
		if (*value)
			found = search_label(&query->search, found, query->group_by.names[i],
					     value);
	return search_is_met(&query->search, found);
}

static bool finds_cgroup(const struct search *search, const char *path, const struct labels *labels)
{
	unsigned found = search_text(search, 0, path);

	for (size_t i = 0; i < labels->count; i++)
		found = search_label(search, found, labels->items[i].name, labels->items[i].value);
	return search_is_met(search, found);
}

/* Rows come depth first, so the parent is the previous row or one of its ancestors. */
static struct layout_row *find_parent(const struct layout *layout,
				      const struct selection *selection, size_t index)
{
	const struct cgroup_path *path = selection->rows[index]->path;
	struct layout_row *row = index > 0 ? &layout->rows[index - 1] : NULL;

	for (; row; row = row->parent) {
		const struct cgroup_path *above = selection->rows[row - layout->rows]->path;

		if (above->depth < path->depth && cgroup_path_is_above(above, path->text))
			break;
	}
	return row;
}

/* Labels are looked at only where they matter, since most rows may have none worked out yet. */
static int describe_cgroup(const struct query *query, const struct row *row,
			   struct layout_row *line, int64_t *budget)
{
	bool may_fold = query->layout.fit && !query->self && row->delta != row->self;
	const struct labels *labels;

	if (!may_fold && query->search.count == 0)
		return 0;
	*budget -= row->path->labels ? 0 : LABELS_COST;
	labels = cgroup_path_labels(row->path);
	if (!labels)
		return -ENOMEM;
	line->starts_folded = may_fold && labels_value(labels, LAYOUT_FOLDED_LABEL);
	line->wanted &= finds_cgroup(&query->search, row->path->text, labels);
	return 0;
}

static int describe(const struct describer *describer, struct layout *layout, size_t index,
		    int64_t *budget)
{
	const struct query *query = describer->query;
	const struct row *row = describer->selection->rows[index];
	const struct amount *own =
		selection_own_amounts(describer->selection, describer->snapshot, row);
	struct layout_row *line = &layout->rows[index];

	line->id = row->id;
	line->sort = value_of(describer, &describer->sort, row, own);
	line->also = value_of(describer, &describer->also, row, own);
	line->ran = query->self && own != row->delta ? row->time_ns > 0 : row->active;
	if (!row->path) {
		line->wanted = finds_group(query, group_of_row(row));
		return 0;
	}
	line->wanted = line->ran || !query->active;
	line->parent = query->layout.tree ? find_parent(layout, describer->selection, index) : NULL;
	return describe_cgroup(query, row, line, budget);
}

/* The plan is made anew for each step, as a reload may come between them. */
static int describe_rows(struct screenful *screen, struct describer *describer,
			 const struct metric_set *metrics, int64_t *budget, struct error *error)
{
	CLEANUP(metric_plan_free)
	struct metric_plan *plan = metric_plan_new(metrics, describer->snapshot->events);
	const struct query *query = describer->query;
	int64_t cost = ROW_COST + SEARCH_COST * (int64_t)query->search.count;
	int r;

	describer->plan = plan;
	if (!plan)
		return -ENOMEM;
	r = find_keys(describer, "sort", &query->sort, &describer->sort, error)
		    ?: find_keys(describer, "also", &query->also, &describer->also, error);
	if (describer->sort.metric >= 0 || describer->also.metric >= 0)
		cost += METRIC_COST;
	for (; r == 0 && screen->described < screen->layout.row_count; screen->described++) {
		if (!budget_spend(budget, cost))
			return -EAGAIN;
		r = describe(describer, &screen->layout, screen->described, budget);
	}
	return r;
}

static int keep_window(const struct layout *layout, struct selection *selection)
{
	auto_free const struct row **rows = calloc(layout->window_count + 1, sizeof(struct row *));

	if (!rows)
		return -ENOMEM;
	for (size_t i = 0; i < layout->window_count; i++)
		rows[i] = selection->rows[layout->window[i] - layout->rows];
	memcpy(selection->rows, rows, layout->window_count * sizeof(struct row *));
	selection->row_count = layout->window_count;
	selection->layout = layout;
	return 0;
}

static int compare_addresses(const void *left, const void *right, UNUSED const void *userdata)
{
	return COMPARE((uintptr_t)left, (uintptr_t)right);
}

/* `top` has ranked the rows, but a tree needs them depth first, as the snapshot has them. */
static int begin(struct layout *layout, const struct query *query, struct selection *selection,
		 int64_t *budget)
{
	int r = 0;

	if (query->top && query->layout.tree && query->group_by.count == 0)
		r = sort_step(&layout->sort, selection->rows, selection->row_count,
			      compare_addresses, NULL, budget);
	return r ?: layout_begin(layout, selection->row_count);
}

int screenful_step(struct screenful *screen, const struct query *query,
		   const struct snapshot *snapshot, const struct metric_set *metrics,
		   struct selection *selection, int64_t *budget, struct error *error)
{
	struct describer describer = { .query = query,
				       .snapshot = snapshot,
				       .selection = selection };
	int r = screen->layout.rows ? 0 : begin(&screen->layout, query, selection, budget);

	if (r < 0)
		return r;
	return describe_rows(screen, &describer, metrics, budget, error)
		       ?: layout_step(&screen->layout, &query->layout, budget)
		       ?: keep_window(&screen->layout, selection);
}
