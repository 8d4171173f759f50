/* SPDX-License-Identifier: MIT */
#include "query/select.h"

#include <inttypes.h>

#include "query/glob.h"

#define CHILDREN_NAMED 8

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
	struct filter filters[QUERY_CGROUPS_MAX];
	size_t count;
	int64_t steps;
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

static bool matcher_try(struct matcher *matcher, const struct place *place)
{
	bool any = matcher->count == 0 && place->depth == 0;

	for (size_t i = 0; i < matcher->count; i++) {
		struct filter *filter = &matcher->filters[i];

		if (filter->is_glob)
			any = any || glob_match(filter->pattern, place->path, &matcher->steps);
		else if (filter->length == place->path_length &&
			 streq(filter->pattern, place->path))
			any = filter->matched = true;
	}
	return any;
}

static unsigned deepest(const struct snapshot *snapshot)
{
	unsigned depth = 0;

	for (size_t i = 0; i < snapshot->row_count; i++)
		depth = MAX(depth, snapshot->rows[i].place->depth);
	return depth;
}

static int filter_rows(const struct query *query, const struct snapshot *snapshot,
		       struct selection *selection, struct error *error)
{
	/* For the latest row of each depth, how many levels are wanted from it down. */
	auto_free uint64_t *levels = calloc(deepest(snapshot) + 1, sizeof(*levels));
	struct matcher matcher;

	if (!levels)
		return error_no_memory(error);
	matcher_init(&matcher, query);
	for (size_t i = 0; i < snapshot->row_count && matcher.steps >= 0; i++) {
		const struct row *row = &snapshot->rows[i];
		unsigned depth = row->place->depth;

		if (matcher_try(&matcher, row->place))
			levels[depth] = query->depth + 1;
		else
			levels[depth] = depth > 0 && levels[depth - 1] ? levels[depth - 1] - 1 : 0;
		if (levels[depth] && (row->active || !query->active))
			selection->rows[selection->row_count++] = row;
	}
	if (matcher.steps < 0)
		return error_set(error, -EINVAL,
				 "cgroup: the globs take more than %d steps to match; "
				 "use fewer or simpler ones",
				 SELECT_STEPS_MAX);
	for (size_t i = 0; i < matcher.count; i++)
		if (!matcher.filters[i].is_glob && !matcher.filters[i].matched)
			selection->unmatched[selection->unmatched_count++] = query->cgroups[i];
	return 0;
}

/* Most first, what was not measured last, and equals in the snapshot's order. */
static int compare_rank(const void *left, const void *right, void *event_at)
{
	const struct row *a = *(const struct row *const *)left;
	const struct row *b = *(const struct row *const *)right;
	const struct amount *of_a = &a->self[*(size_t *)event_at];
	const struct amount *of_b = &b->self[*(size_t *)event_at];

	if (amount_is_measured(of_a) != amount_is_measured(of_b))
		return amount_is_measured(of_a) ? -1 : 1;
	if (of_a->value != of_b->value)
		return of_a->value > of_b->value ? -1 : 1;
	return (a > b) - (a < b);
}

int select_rows(const struct query *query, const struct snapshot *snapshot,
		struct selection **selection, struct error *error)
{
	size_t row_size = sizeof(const struct row *);
	auto_free struct selection *chosen =
		calloc(1, sizeof(*chosen) + snapshot->row_count * row_size);
	int r;

	if (!chosen)
		return error_no_memory(error);
	r = select_events(query, snapshot->events, &chosen->events, error);
	if (r == 0)
		r = filter_rows(query, snapshot, chosen, error);
	if (r < 0)
		return r;
	if (query->top) {
		qsort_r(chosen->rows, chosen->row_count, row_size, compare_rank,
			&chosen->events.by);
		chosen->row_count = MIN(chosen->row_count, query->top);
	}
	*selection = TAKE(chosen);
	return 0;
}

static bool is_below(const char *path, const struct place *place)
{
	return place->depth == 0 || (strncmp(path, place->path, place->path_length) == 0 &&
				     path[place->path_length] == '/');
}

static void describe_children(const struct snapshot *snapshot, const struct place *parent,
			      struct error *error)
{
	size_t count = 0;

	error_format(error, "no children");
	for (size_t i = 0; i < snapshot->row_count; i++) {
		const struct place *place = snapshot->rows[i].place;
		const char *name;

		if (place->depth != parent->depth + 1 || !is_below(place->path, parent))
			continue;
		name = strrchr(place->path, '/') + 1;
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
	const struct place *nearest = NULL;
	struct error children;

	if (selection->unmatched_count == 0)
		return 0;
	for (size_t i = 0; i < snapshot->row_count; i++)
		if (is_below(path, snapshot->rows[i].place))
			nearest = snapshot->rows[i].place;
	if (!nearest)
		return error_set(error, -ENOENT, "no cgroup %s", path);
	describe_children(snapshot, nearest, &children);
	return error_set(error, -ENOENT, "no cgroup %s as of interval %" PRIu64 "; %s has %s", path,
			 snapshot->seq, nearest->path, children.text);
}
