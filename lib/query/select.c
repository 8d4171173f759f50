/* SPDX-License-Identifier: MIT */
#include "query/select.h"

#include <inttypes.h>

#include "query/glob.h"

#define CHILDREN_NAMED 8

#define FILTER_COST 20
#define GLOB_STEP_COST 4

static int find_event(const struct event_set *events, const char *parameter, const char *key,
		      struct error *error)
{
	int index = event_set_find(events, key);
	struct error keys = { "" };

	if (index >= 0)
		return index;
	for (size_t i = events->count; i-- > 0;)
		error_prepend(&keys, "%s%s", events->events[i].key, keys.text[0] ? ", " : "");
	return error_set(error, -EINVAL, "%s: no event %s is counted; there are %s", parameter, key,
			 keys.text);
}

static bool can_rank(const struct event *event)
{
	return !event->unsupported[0] && !event->system_only;
}

static int find_ranking_event(const struct query *query, const struct event_set *events,
			      struct error *error)
{
	int index = find_event(events, "by", query->by ?: "cpu_clock", error);

	if (index >= 0 && can_rank(&events->events[index]))
		return index;
	if (query->by && index < 0)
		return index;
	if (query->by)
		return error_set(error, -EINVAL, "by: cgroups have no count of %s: %s", query->by,
				 events->events[index].unsupported[0]
					 ? events->events[index].unsupported
					 : "it is counted for the whole system only");
	for (size_t i = 0; i < events->count; i++)
		if (can_rank(&events->events[i]))
			return (int)i;
	return error_set(error, -EINVAL, "top: no event is counted for cgroups");
}

int select_events(const struct query *query, const struct event_set *events,
		  struct event_choice *choice, struct error *error)
{
	bool named[EVENTS_MAX] = { false };
	int by = query->top ? find_ranking_event(query, events, error) : 0;

	if (by < 0)
		return by;
	for (size_t i = 0; i < query->event_count; i++) {
		int index = find_event(events, "events", query->events[i], error);

		if (index < 0)
			return index;
		named[index] = true;
	}
	*choice = (struct event_choice){ .by = (size_t)by };
	for (size_t i = 0; i < events->count; i++)
		if (named[i] || query->event_count == 0)
			choice->indices[choice->count++] = (uint8_t)i;
	return 0;
}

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

	/* For the latest row of each depth, how many levels are wanted from it down. */
	uint64_t *levels;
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

static int filter_rows(struct matcher *matcher, const struct query *query,
		       const struct snapshot *snapshot, struct selection *selection,
		       int64_t *budget)
{
	for (; matcher->next_row < snapshot->row_count && matcher->steps >= 0;
	     matcher->next_row++) {
		const struct row *row = &snapshot->rows[matcher->next_row];
		size_t depth = row->path->depth;
		int64_t steps = matcher->steps;
		uint64_t above;

		if (!budget_spend(budget, FILTER_COST * (int64_t)(1 + matcher->count)))
			return -EAGAIN;
		if (!GROW(matcher->levels, matcher->level_capacity, depth + 1))
			return -ENOMEM;
		above = depth > 0 ? matcher->levels[depth - 1] : 0;
		matcher->levels[depth] =
			matcher_try(matcher, row->path) ? query->depth + 1 : count_since(above, 1);
		*budget -= GLOB_STEP_COST * (steps - matcher->steps);
		if (matcher->levels[depth] && (row->active || !query->active))
			selection->rows[selection->row_count++] = row;
	}
	return 0;
}

static int list_unmatched(const struct matcher *matcher, struct selection *selection,
			  struct error *error)
{
	if (matcher->steps < 0)
		return error_set(error, -EINVAL,
				 "cgroup: the globs take more than %d steps to match; "
				 "use fewer or simpler ones",
				 SELECT_STEPS_MAX);
	for (size_t i = 0; i < matcher->count; i++)
		if (!matcher->filters[i].is_glob && !matcher->filters[i].matched)
			selection->unmatched[selection->unmatched_count++] =
				matcher->filters[i].pattern;
	return 0;
}

/* Most first, what was not measured last, and equals in the snapshot's order. */
static int compare_rank(const void *left, const void *right, const void *event_at)
{
	const struct row *a = left, *b = right;
	const struct amount *of_a = &a->self[*(const size_t *)event_at];
	const struct amount *of_b = &b->self[*(const size_t *)event_at];

	if (amount_is_measured(of_a) != amount_is_measured(of_b))
		return amount_is_measured(of_a) ? -1 : 1;
	if (of_a->value != of_b->value)
		return of_a->value > of_b->value ? -1 : 1;
	return (a > b) - (a < b);
}

static int start(struct selector *selector, const struct query *query,
		 const struct snapshot *snapshot, struct error *error)
{
	selector->matcher = calloc(1, sizeof(struct matcher));
	selector->selection =
		malloc(sizeof(struct selection) + snapshot->row_count * sizeof(struct row *));
	if (!selector->matcher || !selector->selection)
		return -ENOMEM;
	*selector->selection = (struct selection){ 0 };
	matcher_init(selector->matcher, query);
	return select_events(query, snapshot->events, &selector->selection->events, error);
}

int select_step(struct selector *selector, const struct query *query,
		const struct snapshot *snapshot, int64_t *budget, struct error *error)
{
	int r = selector->selection ? 0 : start(selector, query, snapshot, error);
	struct selection *selection = selector->selection;

	if (r == 0)
		r = filter_rows(selector->matcher, query, snapshot, selection, budget);
	if (r == 0 && query->top)
		r = sort_step(&selector->sort, selection->rows, selection->row_count, compare_rank,
			      &selection->events.by, budget);
	if (r < 0)
		return r == -ENOMEM ? error_no_memory(error) : r;
	selection->row_count = MIN(selection->row_count, query->top ?: SIZE_MAX);
	return list_unmatched(selector->matcher, selection, error);
}

void selector_clear_at(struct selector *selector)
{
	if (selector->matcher)
		free(selector->matcher->levels);
	free(selector->matcher);
	free(selector->selection);
	sort_clear(&selector->sort);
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
