/* SPDX-License-Identifier: MIT */
/* The intervals are chosen first, with no filter: a cgroup may have lived in one span only. */
#include "diff/spans.h"

#include "names/resolve.h"
#include "options/usage.h"
#include "util/span.h"

#define DEFAULT_WINDOW_NS (60 * NS_PER_S)

void spans_clear(struct spans *spans)
{
	for (enum side side = 0; side < SIDES; side++) {
		cgperf_snapshot_free(TAKE(spans->headings[side]));
		cgperf_snapshot_free(TAKE(spans->of[side]));
		query_list_clear(&spans->times[side]);
	}
}

static int get_heading(struct cgperf_client *client, struct query_list *time,
		       struct cgperf_snapshot **heading, struct error *error)
{
	query_list_add(time, "depth=0");
	return query_list_get_snapshot(time, client, heading, error);
}

static int choose(struct spans *spans, enum side side, struct cgperf_client *client,
		  const struct query_list *time, struct error *error)
{
	auto_query_list struct query_list filters = { 0 };

	query_list_add(&filters, "depth=0");
	return span_get(client, time, &filters, &spans->headings[side], &spans->times[side], error);
}

/* Whether the span to compare with ends where the other starts. */
static bool spans_adjoin(const struct options *options)
{
	return !options->value[FLAG_VS_AT] && !options->value[FLAG_VS_FROM] &&
	       !options->value[FLAG_VS_TO];
}

/* A minute, or half of what is kept if the span before is to have the other half. */
static int add_default_window(struct cgperf_client *client, const struct options *options,
			      struct query_list *time, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *both = NULL;
	auto_query_list struct query_list query = { 0 };
	uint64_t window_ns = DEFAULT_WINDOW_NS;

	if (spans_adjoin(options)) {
		int r;

		options_add_time(options, &query);
		span_choose_length(&query, 2 * DEFAULT_WINDOW_NS);
		r = get_heading(client, &query, &both, error);
		if (r < 0)
			return r;
		window_ns = MIN(window_ns, span_extent_ns(both) / 2 + 1);
	}
	span_choose_length(time, window_ns);
	return 0;
}

static int choose_after(struct spans *spans, struct cgperf_client *client,
			const struct options *options, struct error *error)
{
	auto_query_list struct query_list time = { 0 };
	int r = 0;

	options_add_time(options, &time);
	if (!options->value[FLAG_WINDOW] && !options->value[FLAG_SINCE] &&
	    !options->value[FLAG_FROM])
		r = add_default_window(client, options, &time, error);
	return r < 0 ? r : choose(spans, AFTER, client, &time, error);
}

/* Adds the --vs flags and, unless they give one, the length of `after`. */
static void add_vs_flags(struct query_list *time, const struct options *options,
			 const struct cgperf_snapshot *after)
{
	static const enum flag_id flags[] = { FLAG_VS_WINDOW, FLAG_VS_SINCE, FLAG_VS_AT,
					      FLAG_VS_FROM, FLAG_VS_TO };
	const char *const *value = options->value;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (value[flags[i]])
			query_list_add(time, "%s=%s", flag_infos[flags[i]].parameter,
				       value[flags[i]]);
	if (!value[FLAG_VS_WINDOW] && !value[FLAG_VS_SINCE] &&
	    !(value[FLAG_VS_FROM] && (value[FLAG_VS_TO] || value[FLAG_VS_AT])))
		span_choose_length(time, span_extent_ns(after));
}

static int choose_before(struct spans *spans, struct cgperf_client *client,
			 const struct options *options, struct error *error)
{
	const struct cgperf_snapshot *after = spans->headings[AFTER];
	auto_query_list struct query_list time = { 0 };
	bool adjoining = spans_adjoin(options);
	int r = 0;

	if (adjoining)
		r = span_check_start(after, error)
			    ?: span_find_end_before(&time, client, after, error);
	add_vs_flags(&time, options, after);
	if (r == 0)
		r = choose(spans, BEFORE, client, &time, error);
	if (r == 0 && adjoining && !span_precedes(spans->headings[BEFORE], after))
		r = -ENOENT;
	if (r == -ENOENT && adjoining && !options->value[FLAG_VS_SINCE])
		return error_set(error, r,
				 "nothing is kept from before that span to compare it with; "
				 "choose a shorter one, or wait");
	if (r == -ERANGE)
		error_prepend(error, "choose the span to compare with by --vs-from or --vs-to: ");
	else if (r < 0)
		error_prepend(error, "the span to compare with: ");
	return r;
}

static int resolve_in_both(struct query_list *filters, struct cgperf_client *client,
			   const struct spans *spans, struct error *error)
{
	auto_name_index struct name_index names = { 0 };

	if (!query_has_names(filters))
		return 0;
	for (enum side side = 0; side < SIDES; side++) {
		int r = fetch_names(client, &spans->times[side], &names, error);

		if (r < 0)
			return r;
	}
	return query_resolve(filters, &names, true, error);
}

static int check_lived(struct cgperf_client *client, const char *filter,
		       const struct query_list *time, struct error *error)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *reply = NULL;
	auto_query_list struct query_list query = { 0 };

	query_list_add(&query, "%s", filter);
	query_list_copy(&query, time, "");
	return get_heading(client, &query, &reply, error);
}

/* The daemon refuses a path that it has no row for, so each span is asked only for its own. */
static int share_filters(struct query_list queries[SIDES], const struct query_list *filters,
			 struct cgperf_client *client, const struct spans *spans,
			 struct error *error)
{
	bool filtered = false, lived[SIDES] = { false };

	for (size_t i = 0; i < filters->count; i++) {
		bool is_cgroup = skip_prefix(filters->items[i], "cgroup="), found = false;

		filtered |= is_cgroup;
		for (enum side side = 0; side < SIDES; side++) {
			int r = is_cgroup ? check_lived(client, filters->items[i],
							&spans->times[side], error)
					  : 0;

			if (r == -ENOENT)
				continue;
			if (r < 0)
				return r;
			query_list_add(&queries[side], "%s", filters->items[i]);
			lived[side] |= is_cgroup;
			found = true;
		}
		if (!found)
			return -ENOENT;
	}
	for (enum side side = 0; side < SIDES; side++)
		if (filtered && !lived[side])
			query_list_add(&queries[side], "label=cgroup="); /* no row lacks a path */
	return 0;
}

static int get_counts(struct spans *spans, enum side side, struct cgperf_client *client,
		      struct query_list *query, bool grouped, struct error *error)
{
	query_list_copy(query, &spans->times[side], "");
	if (!grouped)
		query_list_add(query, "own=1");
	return query_list_get_snapshot(query, client, &spans->of[side], error)
		       ?: span_check_same(spans->headings[side], spans->of[side], error);
}

int spans_get(struct spans *spans, struct cgperf_client *client, const struct options *options,
	      struct error *error)
{
	auto_query_list struct query_list filters = { 0 };
	struct query_list queries[SIDES] = { 0 };
	int r = choose_after(spans, client, options, error);

	query_list_copy(&filters, &options->query, "");
	if (r == 0 && filters.out_of_memory)
		r = error_no_memory(error);
	if (r == 0)
		r = choose_before(spans, client, options, error);
	if (r == 0)
		r = resolve_in_both(&filters, client, spans, error);
	if (r == 0)
		r = share_filters(queries, &filters, client, spans, error);
	for (enum side side = 0; side < SIDES; side++) {
		if (r == 0)
			r = get_counts(spans, side, client, &queries[side],
				       options->value[FLAG_GROUP_BY], error);
		query_list_clear(&queries[side]);
	}
	return r;
}
