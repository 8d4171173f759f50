/* SPDX-License-Identifier: MIT */
/* What a client asks for: the route and the parameters of a request target. */
#pragma once

#include "common/error.h"
#include "model/search.h"
#include "model/selection.h"

#define QUERY_TARGET_MAX 16384		       /* bytes */
#define QUERY_METRICS_WAITS_NS (60 * NS_PER_S) /* the time that those pairs are of */
#define QUERY_DURATION_MAX_NS (60 * NS_PER_S)

#define QUERY_PROCESSES_TOP 20
#define LABEL_FILTERS_MAX 16
#define SORT_KEYS_MAX 8

enum route {
	ROUTE_SNAPSHOT,
	ROUTE_HISTORY,
	ROUTE_STREAM,
	ROUTE_WAITS,
	ROUTE_PROCESSES,
	ROUTE_EXPORT,
	ROUTE_STATUS,
	ROUTE_HEALTH,
	ROUTE_METRICS,
	ROUTE_INDEX,
	ROUTE_COUNT,
};

enum format {
	FORMAT_JSON,
	FORMAT_KEYED,
	FORMAT_PROMETHEUS,
	FORMAT_WAITS,
	FORMAT_PROCESSES, /* of the history */
	FORMAT_EXPORT,
};

struct label_filter {
	char *name;
	char *pattern; /* as printed; empty for rows that lack the label */
};

/* The keys of some events to add up, or that of one metric. */
struct sum_keys {
	char *keys[SORT_KEYS_MAX];
	size_t count;
};

struct moment {
	bool given, relative;
	uint64_t ns; /* since the epoch, or before the present if relative */
};

struct query {
	enum route route;
	enum format format;

	/* Which rows, and what of them. */
	char *cgroups[CGROUP_FILTERS_MAX]; /* as printed, with no `/` at the end but the root's */
	size_t cgroup_count;
	struct label_filter labels[LABEL_FILTERS_MAX];
	size_t label_count;
	struct id_list ids;
	struct group_by group_by;
	char *events[EVENTS_MAX]; /* keys; none means all */
	size_t event_count;
	uint64_t depth; /* UINT32_MAX if not limited */
	uint64_t top;	/* 0 if not ranked */
	char *by;	/* the key of an event or a metric, or NULL for the default */
	uint64_t waits; /* how many pairs /metrics is to have */
	bool active, own, raw, per_cpu;
	bool holders, joined; /* for waits */

	/* How to lay the rows out for a screen. */
	bool has_layout, self;
	struct layout_options layout;
	struct sum_keys sort, also;
	struct search search;

	/* Equal for two queries that give the same bytes for the same snapshot. */
	char *shape;
	/* Equal for two that make the same groups of it. */
	char *grouping;

	/* Which intervals. */
	bool now, has_since;
	uint64_t since;
	struct moment at, from, to;
	uint64_t window_ns, step_ns;

	uint64_t duration_ns; /* for processes */
};

/* Fails with -ENOENT for an unknown route, -ENAMETOOLONG for a long target, or -EINVAL. */
int query_parse(const char *target, struct query **query, struct error *error);
void query_free(struct query *query);
DEFINE_CLEANUP(struct query *, query_free)

static inline bool query_has_time(const struct query *query)
{
	return query->at.given || query->from.given || query->to.given;
}

static inline bool query_is_of_the_past(const struct query *query)
{
	return query->has_since || query->window_ns || query_has_time(query);
}

/* Its reply has many lines. */
static inline bool query_is_series(const struct query *query)
{
	return query->route == ROUTE_HISTORY || query->route == ROUTE_STREAM ||
	       query->route == ROUTE_EXPORT;
}

static inline bool query_has_rows(const struct query *query)
{
	return query->format != FORMAT_WAITS && query->format != FORMAT_PROCESSES &&
	       query->format != FORMAT_EXPORT;
}

/* Fails with -EINVAL if it names a label that no row can have. */
int query_check_labels(const struct query *query, const struct label_rules *rules,
		       struct error *error);

const char *route_path(enum route route);
