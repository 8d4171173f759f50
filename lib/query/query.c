/* SPDX-License-Identifier: MIT */
#include "query/query.h"

#include "common/number.h"
#include "common/suggest.h"
#include "model/amount.h"
#include "query/glob.h"
#include "query/value.h"

static const char *const route_paths[ROUTE_COUNT] = {
	[ROUTE_SNAPSHOT] = "/v1/snapshot", [ROUTE_HISTORY] = "/v1/history",
	[ROUTE_STREAM] = "/v1/stream",	   [ROUTE_PROCESSES] = "/v1/processes",
	[ROUTE_STATUS] = "/v1/status",	   [ROUTE_HEALTH] = "/healthz",
	[ROUTE_METRICS] = "/metrics",	   [ROUTE_WAITS] = "/v1/waits",
	[ROUTE_EXPORT] = "/v1/export",	   [ROUTE_INDEX] = "/",
};

const char *route_path(enum route route)
{
	return route_paths[route];
}

static int set_cgroup(struct query *query, char *value, struct error *error)
{
	int r;

	if (query->cgroup_count == CGROUP_FILTERS_MAX)
		return error_set(error, -EINVAL, "more than %d cgroup filters; use a glob",
				 CGROUP_FILTERS_MAX);
	r = value_cgroup(value, &query->cgroups[query->cgroup_count], error);
	query->cgroup_count += r == 0;
	return r;
}

static int add_keys(char **keys, size_t *count, size_t most, char *value, struct error *error)
{
	for (char *name; (name = strsep(&value, ",")); (*count)++) {
		int r;

		if (*count == most)
			return error_set(error, -EINVAL, "more than %zu events", most);
		r = value_event(name, &keys[*count], error);
		if (r < 0)
			return r;
	}
	return 0;
}

static int set_events(struct query *query, char *value, struct error *error)
{
	return add_keys(query->events, &query->event_count, EVENTS_MAX, value, error);
}

static int set_label(struct query *query, char *value, struct error *error)
{
	const char *name = strsep(&value, "=");
	struct label_filter *filter;

	if (!value || !*name)
		return error_set(error, -EINVAL, "expected NAME=VALUE, as in label=unit=redis*");
	if (query->label_count == LABEL_FILTERS_MAX)
		return error_set(error, -EINVAL, "more than %d label filters", LABEL_FILTERS_MAX);
	filter = &query->labels[query->label_count++];
	*filter = (struct label_filter){ strdup(name), value_printed(value) };
	return filter->name && filter->pattern ? 0 : error_no_memory(error);
}

static int set_group_by(struct query *query, char *value, struct error *error)
{
	struct group_by *by = &query->group_by;

	for (char *name; (name = strsep(&value, ",")); by->count++) {
		if (!*name)
			return error_set(error, -EINVAL, "expected labels, such as namespace,pod");
		if (by->count == GROUP_LABELS_MAX)
			return error_set(error, -EINVAL, "more than %d labels", GROUP_LABELS_MAX);
		for (size_t i = 0; i < by->count; i++)
			if (streq(by->names[i], name))
				return error_set(error, -EINVAL, "%s is given twice", name);
		by->names[by->count] = strdup(name);
		if (!by->names[by->count])
			return error_no_memory(error);
	}
	return 0;
}

static int set_waits(struct query *query, char *value, struct error *error)
{
	query->window_ns = QUERY_METRICS_WAITS_NS;
	return number_parse_range(value, 1, UINT32_MAX, &query->waits, error);
}

static int set_by(struct query *query, char *value, struct error *error)
{
	return value_event(value, &query->by, error);
}

static int set_layout(struct query *query, char *value, struct error *error)
{
	query->has_layout = true;
	query->layout.tree = streq(value, "tree");
	if (!query->layout.tree && !streq(value, "list"))
		return error_set(error, -EINVAL, "expected tree or list");
	return 0;
}

static int set_sort(struct query *query, char *value, struct error *error)
{
	return add_keys(query->sort.keys, &query->sort.count, SORT_KEYS_MAX, value, error);
}

static int set_also(struct query *query, char *value, struct error *error)
{
	return add_keys(query->also.keys, &query->also.count, SORT_KEYS_MAX, value, error);
}

static int set_search(struct query *query, char *value, struct error *error)
{
	if (strlen(value) >= SEARCH_SIZE)
		return error_set(error, -EINVAL, "the limit is %d bytes", SEARCH_SIZE - 1);
	search_init(&query->search, value);
	return 0;
}

static int set_format(struct query *query, char *value, struct error *error)
{
	if (streq(value, "keyed"))
		query->format = FORMAT_KEYED;
	else if (!streq(value, "json"))
		return error_set(error, -EINVAL, "expected json or keyed");
	return 0;
}

static int set_since(struct query *query, char *value, struct error *error)
{
	query->has_since = true;
	return number_parse_range(value, 0, COUNT_MAX, &query->since, error);
}

static int set_window(struct query *query, char *value, struct error *error)
{
	return value_duration(value, &query->window_ns, error);
}

static int set_moment(struct moment *moment, const char *value, struct error *error)
{
	moment->given = true;
	return value_time(value, &moment->ns, &moment->relative, error);
}

static int set_at(struct query *query, char *value, struct error *error)
{
	return set_moment(&query->at, value, error);
}

static int set_from(struct query *query, char *value, struct error *error)
{
	return set_moment(&query->from, value, error);
}

static int set_to(struct query *query, char *value, struct error *error)
{
	return set_moment(&query->to, value, error);
}

static int set_step(struct query *query, char *value, struct error *error)
{
	return value_duration(value, &query->step_ns, error);
}

static int set_duration(struct query *query, char *value, struct error *error)
{
	int r = value_duration(value, &query->duration_ns, error);

	if (r == 0 && query->duration_ns > QUERY_DURATION_MAX_NS)
		return error_set(error, -EINVAL, "the limit is %us",
				 (unsigned)(QUERY_DURATION_MAX_NS / NS_PER_S));
	return r;
}

#define ON(route) (1U << (route))
#define ON_JSON (ON(ROUTE_SNAPSHOT) | ON(ROUTE_HISTORY) | ON(ROUTE_STREAM))
#define ON_LISTS (ON(ROUTE_WAITS) | ON(ROUTE_PROCESSES))
#define ON_MERGED (ON(ROUTE_SNAPSHOT) | ON_LISTS)
#define ON_SPANS (ON(ROUTE_HISTORY) | ON(ROUTE_EXPORT))
#define ON_ROWS (ON_JSON | ON(ROUTE_METRICS))

/* A value that needs no more than reading goes straight to its member of the query. */
#define FLAG(member) .type = TYPE_FLAG, .offset = offsetof(struct query, member)
#define IDS(member) .type = TYPE_IDS, .offset = offsetof(struct query, member)
#define NUMBER(member, from, to) \
	.type = TYPE_NUMBER, .offset = offsetof(struct query, member), .least = (from), .most = (to)
#define OF_LAYOUT .shapes = true, .needs_layout = true

static const struct parameter {
	const char *name;
	unsigned routes;
	int (*set)(struct query *query, char *value, struct error *error);
	enum {
		TYPE_OWN,
		TYPE_FLAG,
		TYPE_NUMBER,
		TYPE_IDS
	} type;
	size_t offset;
	uint64_t least, most;
	bool shapes, groups, repeats, needs_layout;
} parameters[] = {
	{ "cgroup", ON_ROWS | ON_LISTS, set_cgroup, .shapes = true, .groups = true,
	  .repeats = true },
	{ "label", ON_ROWS | ON_LISTS, set_label, .shapes = true, .groups = true, .repeats = true },
	{ "group_by", ON_ROWS | ON(ROUTE_WAITS), set_group_by, .shapes = true, .groups = true,
	  .repeats = true },
	{ "events", ON_ROWS | ON(ROUTE_PROCESSES), set_events, .shapes = true, .repeats = true },
	{ "depth", ON_ROWS, NUMBER(depth, 0, UINT32_MAX), .shapes = true, .groups = true },
	{ "active", ON_ROWS, FLAG(active), .shapes = true },
	{ "top", ON_ROWS | ON_LISTS, NUMBER(top, 1, UINT32_MAX), .shapes = true },
	{ "by", ON_ROWS, set_by, .shapes = true },
	{ "own", ON_JSON, FLAG(own), .shapes = true },
	{ "raw", ON_JSON, FLAG(raw), .shapes = true },
	{ "per_cpu", ON(ROUTE_SNAPSHOT) | ON(ROUTE_STREAM), FLAG(per_cpu), .shapes = true },
	{ "format", ON(ROUTE_SNAPSHOT), set_format, .shapes = true },
	{ "waits", ON(ROUTE_METRICS), set_waits, .shapes = true },
	{ "since", ON_JSON | ON_LISTS, set_since, .shapes = false },
	{ "window", ON_MERGED | ON_SPANS, set_window, .shapes = false },
	{ "at", ON_MERGED | ON_SPANS, set_at, .shapes = false },
	{ "from", ON_MERGED | ON_SPANS | ON(ROUTE_STREAM), set_from, .shapes = false },
	{ "to", ON_MERGED | ON_SPANS, set_to, .shapes = false },
	{ "step", ON_SPANS, set_step, .shapes = false },
	{ "now", ON_MERGED, FLAG(now), .shapes = false },
	{ "duration", ON(ROUTE_PROCESSES), set_duration, .shapes = false },
	{ "holders", ON(ROUTE_WAITS), FLAG(holders), .shapes = true },
	{ "joined", ON(ROUTE_WAITS), FLAG(joined), .shapes = true },
	{ "id", ON_JSON, IDS(ids), .shapes = true },
	{ "layout", ON_JSON, set_layout, .shapes = true },
	{ "sort", ON_JSON, set_sort, OF_LAYOUT, .repeats = true },
	{ "rising", ON_JSON, FLAG(layout.rising), OF_LAYOUT },
	{ "self", ON_JSON, FLAG(self), OF_LAYOUT },
	{ "search", ON_JSON, set_search, OF_LAYOUT },
	{ "skip", ON_JSON, NUMBER(layout.skip, 0, UINT32_MAX), OF_LAYOUT },
	{ "lines", ON_JSON, NUMBER(layout.lines, 0, UINT32_MAX), OF_LAYOUT },
	{ "selected", ON_JSON, NUMBER(layout.selected, 0, UINT64_MAX), OF_LAYOUT },
	{ "fit", ON_JSON, NUMBER(layout.fit, 0, UINT32_MAX), OF_LAYOUT },
	{ "also", ON_JSON, set_also, OF_LAYOUT, .repeats = true },
	{ "fold", ON_JSON, IDS(layout.fold), OF_LAYOUT },
	{ "unfold", ON_JSON, IDS(layout.unfold), OF_LAYOUT },
};

static int set_parameter(struct query *query, const struct parameter *parameter, char *value,
			 struct error *error)
{
	void *member = (char *)query + parameter->offset;

	if (parameter->type == TYPE_FLAG)
		return value_flag(value, member, error);
	if (parameter->type == TYPE_NUMBER)
		return number_parse_range(value, parameter->least, parameter->most, member, error);
	if (parameter->type == TYPE_IDS)
		return value_ids(value, member, error);
	return parameter->set(query, value, error);
}

static int unknown_parameter(enum route route, const char *name, struct error *error)
{
	struct suggestion suggestion = { .typed = name };
	struct error taken = { "" };

	for (size_t i = ARRAY_SIZE(parameters); i-- > 0;) {
		if (!(parameters[i].routes & ON(route)))
			continue;
		error_prepend(&taken, "%s%s", parameters[i].name, taken.text[0] ? ", " : "");
		suggestion_offer(&suggestion, parameters[i].name);
	}
	error_format(error, "%s takes %s", route_path(route), taken.text[0] ? taken.text : "none");
	if (suggestion.nearest[0] && suggestion.distance <= 2)
		error_prepend(error, "did you mean %s? ", suggestion.nearest);
	error_prepend(error, "unknown parameter \"%.200s\": ", name);
	return -EINVAL;
}

static const struct parameter *find_parameter(enum route route, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		if (parameters[i].routes & ON(route) && streq(parameters[i].name, name))
			return &parameters[i];
	return NULL;
}

static void append_pair(char *pairs, const char *pair)
{
	memcpy(stpcpy(strchr(pairs, '\0'), pair), "&", sizeof("&"));
}

/* `pair` is NAME=VALUE, as it was sent. `seen` has a bit for each parameter. */
static int parse_pair(struct query *query, const char *pair, uint64_t *seen, struct error *error)
{
	auto_free char *name = strdup(pair);
	const struct parameter *parameter;
	char *value = name;
	int r;

	if (!name)
		return error_no_memory(error);
	strsep(&value, "=");
	parameter = find_parameter(query->route, name);
	if (!parameter)
		return unknown_parameter(query->route, name, error);
	if (!value)
		return error_set(error, -EINVAL, "%s needs a value", name);
	if (*seen & UINT64_C(1) << (parameter - parameters) && !parameter->repeats)
		return error_set(error, -EINVAL, "%s is given twice", name);
	*seen |= UINT64_C(1) << (parameter - parameters);

	if (parameter->shapes)
		append_pair(query->shape, pair);
	if (parameter->groups)
		append_pair(query->grouping, pair);
	r = value_decode(value, error);
	if (r == 0)
		r = set_parameter(query, parameter, value, error);
	if (r == -EINVAL)
		error_prepend(error, "%.200s%s: ", pair, strlen(pair) > 200 ? "..." : "");
	return r;
}

static const char *find_processes_conflict(const struct query *query)
{
	if (query->format == FORMAT_PROCESSES)
		return query->duration_ns || query->event_count
			       ? "only the CPU time of processes is kept, so a time cannot go with "
				 "duration or events"
			       : NULL;
	if (query->label_count || query->top)
		return "label and top need a time, such as window=1min";
	if (query->cgroup_count != 1)
		return "cgroup must be given once, as in /v1/processes?cgroup=/system.slice";
	if (query->event_count && !query->duration_ns)
		return "events needs duration, the time to count for";
	return NULL;
}

/* A pair of groups has `kind`, and each of the holder's labels after `behind_`. */
static bool takes_label_of_pairs(const struct group_by *by)
{
	for (size_t i = 0; i < by->count; i++)
		if (streq(by->names[i], "kind") || skip_prefix(by->names[i], "behind_"))
			return true;
	return false;
}

static const char *find_conflict(const struct query *query)
{
	bool past = query_is_of_the_past(query);

	if (query->by && !query->top)
		return "by needs top, the number of rows";
	if (query->has_since && query->window_ns)
		return "since and window both say where to start; give one of them";
	if (query->has_since && query->from.given)
		return "since and from both say where to start; give one of them";
	if (query->at.given && query->to.given)
		return "at and to both say where to end; give one of them";
	if (query->window_ns && query->from.given && (query->to.given || query->at.given))
		return "a span takes two of from, to and window, not all three";
	if (query->now && past)
		return "now cannot go with since, window, at, from or to";
	if (query->per_cpu && past && query->route == ROUTE_SNAPSHOT)
		return "per_cpu is kept for the latest interval only, not for the past";
	if (query->format == FORMAT_KEYED && (query->own || query->raw || query->per_cpu))
		return "format=keyed has totals only, so it cannot go with own, raw or per_cpu";
	if (query->format == FORMAT_KEYED && query->group_by.count)
		return "format=keyed has paths only, so it cannot go with group_by; /metrics has "
		       "totals of groups";
	if (query->format == FORMAT_KEYED && (query->has_layout || query->ids.count))
		return "format=keyed has a series for each path, so it cannot go with layout or id";
	if (query->joined && (query->cgroup_count != 1 || is_glob(query->cgroups[0]) ||
			      query->label_count || query->group_by.count))
		return "joined needs one cgroup that is no glob, and no label or group_by";
	if (query->waits && takes_label_of_pairs(&query->group_by))
		return "waits cannot go with group_by of a label named kind or behind_*";
	return query->route == ROUTE_PROCESSES ? find_processes_conflict(query) : NULL;
}

static int parse_route(struct query *query, const char *path, struct error *error)
{
	static const enum format formats[ROUTE_COUNT] = { [ROUTE_METRICS] = FORMAT_PROMETHEUS,
							  [ROUTE_WAITS] = FORMAT_WAITS,
							  [ROUTE_EXPORT] = FORMAT_EXPORT };
	struct error routes = { "" };

	for (enum route route = ROUTE_COUNT; route-- > 0;) {
		if (streq(path, route_paths[route])) {
			query->route = route;
			query->format = formats[route];
			return 0;
		}
	}
	for (enum route route = ROUTE_COUNT; route-- > 0;)
		error_prepend(&routes, "%s%s", route_paths[route], routes.text[0] ? ", " : "");
	return error_set(error, -ENOENT, "no route %.200s; there are %s", path, routes.text);
}

static int parse_target(struct query *query, char *target, struct error *error)
{
	int r = parse_route(query, strsep(&target, "?"), error);
	const char *conflict;
	uint64_t seen = 0;

	while (r == 0 && target) {
		const char *pair = strsep(&target, "&");

		if (*pair)
			r = parse_pair(query, pair, &seen, error);
	}
	for (size_t i = 0; r == 0 && !query->has_layout && i < ARRAY_SIZE(parameters); i++)
		if (parameters[i].needs_layout && seen & UINT64_C(1) << i)
			r = error_set(error, -EINVAL, "%s needs layout=tree or layout=list",
				      parameters[i].name);
	if (query->route == ROUTE_PROCESSES && (query->now || query_is_of_the_past(query)))
		query->format = FORMAT_PROCESSES;
	conflict = r == 0 ? find_conflict(query) : NULL;
	return conflict ? error_set(error, -EINVAL, "%s", conflict) : r;
}

int query_parse(const char *target, struct query **query, struct error *error)
{
	CLEANUP(query_free) struct query *parsed = NULL;
	auto_free char *copy = NULL;
	size_t length = strlen(target);
	int r;

	if (length > QUERY_TARGET_MAX)
		return error_set(error, -ENAMETOOLONG,
				 "the path and parameters are %zu bytes long; the limit is %d",
				 length, QUERY_TARGET_MAX);
	copy = strdup(target);
	parsed = calloc(1, sizeof(*parsed));
	if (!copy || !parsed)
		return error_no_memory(error);
	parsed->depth = parsed->layout.lines = UINT32_MAX;
	parsed->shape = calloc(1, length + 1);
	parsed->grouping = calloc(1, length + 1);
	if (!parsed->shape || !parsed->grouping)
		return error_no_memory(error);

	r = parse_target(parsed, copy, error);
	if (r == 0)
		*query = TAKE(parsed);
	return r;
}

int query_check_labels(const struct query *query, const struct label_rules *rules,
		       struct error *error)
{
	int r = 0;

	for (size_t i = 0; r == 0 && i < query->label_count; i++)
		r = label_check_known(rules, query->labels[i].name, error);
	for (size_t i = 0; r == 0 && i < query->group_by.count; i++)
		r = label_check_known(rules, query->group_by.names[i], error);
	return r;
}

void query_free(struct query *query)
{
	if (!query)
		return;
	for (size_t i = 0; i < query->cgroup_count; i++)
		free(query->cgroups[i]);
	for (size_t i = 0; i < query->event_count; i++)
		free(query->events[i]);
	for (size_t i = 0; i < query->label_count; i++) {
		free(query->labels[i].name);
		free(query->labels[i].pattern);
	}
	for (size_t i = 0; i < query->group_by.count; i++)
		free(query->group_by.names[i]);
	for (size_t i = 0; i < SORT_KEYS_MAX; i++) {
		free(query->sort.keys[i]);
		free(query->also.keys[i]);
	}
	free(query->by);
	free(query->grouping);
	free(query->shape);
	free(query);
}
