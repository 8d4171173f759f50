/* SPDX-License-Identifier: MIT */
#include "query/select.h"

#include <inttypes.h>

#include "query/glob.h"

#define CHILDREN_NAMED 8

#define FILTER_COST 20
#define GLOB_STEP_COST 4
#define GROUP_COST 200

/* The latest row of some depth. */
struct level {
	size_t row;
	uint64_t wanted; /* how many levels are, from it down */
};

struct filter {
	const char *pattern;
	size_t length;
	bool is_glob, matched;
};

struct matcher {
	struct filter filters[CGROUP_FILTERS_MAX];
	size_t count;
	int64_t steps;
	size_t next_row;

	struct level *levels;
	size_t level_capacity;
};

static void matcher_init(struct matcher *matcher, const struct query *query)
{
	matcher->count = query->cgroup_count;
	matcher->steps = SELECT_STEPS_MAX;
	for (size_t i = 0; i < matcher->count; i++)
		matcher->filters[i] = (struct filter){
			.pattern = query->cgroups[i],
			.length = strlen(query->cgroups[i]),
			.is_glob = is_glob(query->cgroups[i]),
		};
}

static bool matcher_try(struct matcher *matcher, const struct cgroup_path *path)
{
	bool any = matcher->count == 0 && path->depth == 0;

	for (size_t i = 0; i < matcher->count; i++) {
		struct filter *filter = &matcher->filters[i];

		if (filter->is_glob)
			any = any || glob_match(filter->pattern, path->text, &matcher->steps);
		else if (filter->length == path->length && streq(filter->pattern, path->text))
			any = filter->matched = true;
	}
	return any;
}

/* Whether `cgroup` and `depth` leave the next row. */
static bool is_in_subtrees(struct matcher *matcher, const struct query *query,
			   const struct cgroup_path *path, bool *cut_off)
{
	struct level *level = &matcher->levels[path->depth];
	uint64_t above = path->depth > 0 ? level[-1].wanted : 0;

	level->row = matcher->next_row;
	level->wanted = matcher_try(matcher, path) ? query->depth + 1 : count_since(above, 1);
	if (cut_off && above && !level->wanted)
		cut_off[level[-1].row] = true;
	return level->wanted > 0;
}

/* 1, 0 or -ENOMEM. */
static int has_labels(struct matcher *matcher, const struct query *query, struct cgroup_path *path)
{
	for (size_t i = 0; i < query->label_count; i++) {
		const struct label_filter *filter = &query->labels[i];
		const char *value = cgroup_path_label(path, filter->name);

		if (!value)
			return -ENOMEM;
		if (!*value != !*filter->pattern ||
		    !glob_match_text(filter->pattern, value, &matcher->steps))
			return 0;
	}
	return 1;
}

static int take_row(struct selector *selector, const struct query *query, const struct row *row,
		    size_t events, int64_t *budget)
{
	struct selection *selection = selector->selection;
	struct row_group *group;
	int r;

	if (query->ids.count && !id_list_has(&query->ids, row->id))
		return 0;
	if ((query->label_count || query->group_by.count) && !row->path->labels)
		*budget -= LABELS_COST;
	r = has_labels(selector->matcher, query, row->path);
	if (r <= 0)
		return r;
	if (query->group_by.count == 0) {
		if (row->active || !query->active)
			selection->rows[selection->row_count++] = row;
		return 0;
	}
	*budget -= GROUP_COST + FILTER_COST * (int64_t)events;
	group = group_get(&selector->groups, &query->group_by, row->path, events);
	selector->next_group = selector->groups;
	return group ? group_add(group, row, events) : -ENOMEM;
}

static int filter_rows(struct selector *selector, const struct query *query,
		       const struct snapshot *snapshot, int64_t *budget)
{
	struct matcher *matcher = selector->matcher;

	for (; matcher->next_row < snapshot->row_count && matcher->steps >= 0;
	     matcher->next_row++) {
		const struct row *row = &snapshot->rows[matcher->next_row];
		int64_t steps = matcher->steps;

		if (!budget_spend(budget,
				  FILTER_COST * (int64_t)(1 + matcher->count + query->label_count)))
			return -EAGAIN;
		if (!GROW(matcher->levels, matcher->level_capacity, row->path->depth + 1UL))
			return -ENOMEM;
		if (is_in_subtrees(matcher, query, row->path, selector->selection->cut_off) &&
		    take_row(selector, query, row, snapshot->events->count, budget) < 0)
			return -ENOMEM;
		*budget -= GLOB_STEP_COST * (steps - matcher->steps);
	}
	return 0;
}

static int list_groups(struct selector *selector, const struct query *query, int64_t *budget)
{
	struct selection *selection = selector->selection;

	for (; selector->next_group; selector->next_group = selector->next_group->hh.next) {
		if (!budget_spend(budget, FILTER_COST))
			return -EAGAIN;
		if (selector->next_group->row.active || !query->active)
			selection->rows[selection->row_count++] = &selector->next_group->row;
	}
	return 0;
}

static int list_unmatched(const struct matcher *matcher, struct selection *selection,
			  struct error *error)
{
	if (matcher->steps < 0)
		return error_set(error, -EINVAL,
				 "the globs take more than %d steps to match; "
				 "use fewer or simpler ones",
				 SELECT_STEPS_MAX);
	for (size_t i = 0; i < matcher->count; i++)
		if (!matcher->filters[i].is_glob && !matcher->filters[i].matched)
			selection->unmatched[selection->unmatched_count++] =
				matcher->filters[i].pattern;
	return 0;
}

static int start(struct selector *selector, const struct query *query,
		 const struct snapshot *snapshot, const struct metric_set *metrics,
		 struct error *error)
{
	struct selection *selection =
		malloc(sizeof(*selection) + snapshot->row_count * sizeof(struct row *));
	bool marks_cuts = query->top || query->own || query->has_layout;

	if (!selection)
		return -ENOMEM;
	*selection = (struct selection){
		.cut_off = marks_cuts ? calloc(snapshot->row_count + 1, sizeof(bool)) : NULL
	};
	selector->selection = selection;
	selector->matcher = calloc(1, sizeof(struct matcher));
	if (!selector->matcher || (marks_cuts && !selection->cut_off))
		return -ENOMEM;
	matcher_init(selector->matcher, query);
	return select_events(query, snapshot->events, metrics, &selection->events, error);
}

int select_step(struct selector *selector, const struct query *query,
		const struct snapshot *snapshot, const struct metric_set *metrics, int64_t *budget,
		struct error *error)
{
	int r = selector->selection ? 0 : start(selector, query, snapshot, metrics, error);

	if (selector->done)
		return 0;
	r = r ?: filter_rows(selector, query, snapshot, budget) ?: list_groups(selector, query, budget);
	if (r == 0 && query->top)
		r = rank_step(&selector->ranking, query, snapshot, metrics, selector->selection,
			      budget);
	if (r == 0 && query->has_layout)
		r = screenful_step(&selector->screen, query, snapshot, metrics, selector->selection,
				   budget, error);
	if (r < 0)
		return r == -ENOMEM ? error_no_memory(error) : r;
	selector->done = true;
	return list_unmatched(selector->matcher, selector->selection, error);
}

void selector_clear_at(struct selector *selector)
{
	if (selector->matcher)
		free(selector->matcher->levels);
	if (selector->selection)
		free(selector->selection->cut_off);
	free(selector->matcher);
	free(selector->selection);
	groups_release(&selector->groups, BUDGET_UNLIMITED);
	ranking_clear(&selector->ranking);
	layout_clear_at(&selector->screen.layout);
	*selector = (struct selector){ 0 };
}

static void describe_children(const struct snapshot *snapshot, const struct cgroup_path *parent,
			      struct error *error)
{
	size_t count = 0;

	error_format(error, "no children");
	for (size_t i = 0; i < snapshot->row_count; i++) {
		const struct cgroup_path *path = snapshot->rows[i].path;
		const char *name;

		if (path->depth != parent->depth + 1 || !cgroup_path_is_above(parent, path->text))
			continue;
		name = strrchr(path->text, '/') + 1;
		if (++count == 1)
			error_format(error, "%s", name);
		else if (count <= CHILDREN_NAMED)
			error_format(error, "%s, %s", error->text, name);
	}
	if (count > CHILDREN_NAMED)
		error_format(error, "%s and %zu more", error->text, count - CHILDREN_NAMED);
}

int selection_check_matched(const struct selection *selection, const struct snapshot *snapshot,
			    struct error *error)
{
	const char *path = selection->unmatched[0];
	const struct cgroup_path *nearest = NULL;
	struct error children;

	if (selection->unmatched_count == 0)
		return 0;
	for (size_t i = 0; i < snapshot->row_count; i++)
		if (cgroup_path_is_above(snapshot->rows[i].path, path))
			nearest = snapshot->rows[i].path;
	if (!nearest)
		return error_set(error, -ENOENT, "no cgroup %s", path);
	describe_children(snapshot, nearest, &children);
	return error_set(error, -ENOENT, "no cgroup %s as of interval %" PRIu64 "; %s has %s", path,
			 snapshot->heading.seq, nearest->text, children.text);
}
