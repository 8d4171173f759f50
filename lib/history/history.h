/* SPDX-License-Identifier: MIT */
/* The recent intervals, as a list of blocks in memory. */
#pragma once

#include "history/source.h"
#include "labels/names.h"
#include "model/snapshot.h"
#include "model/status.h"

struct history_limits {
	uint64_t age_ns;
	size_t bytes;
	size_t unused_paths; /* how many paths of removed cgroups keep their totals */
};

/* How long a path keeps its totals after its last cgroup was removed. */
#define HISTORY_LINGER_NS (300 * NS_PER_S)

struct history *history_new(const struct history_limits *limits, bool tells_idle);

/* Its snapshots and readers must go first. */
void history_free(struct history *history);

void history_set_limits(struct history *history, const struct history_limits *limits);

/* `rules` is borrowed until the next call. */
void history_set_label_rules(struct history *history, const struct label_rules *rules);

/* Has `added` called for each cgroup that an interval adds. It may call history_name(). */
void history_observe(struct history *history,
		     void (*added)(void *userdata, struct cgroup_path *path), void *userdata);

/*
 * Names every cgroup, past or future, whose `container_id` or `pod_uid` label is `id`. The names
 * are copied, replace any earlier ones, and stay for as long as such a cgroup is in the history.
 */
int history_name(struct history *history, const char *id, const struct names *names);

/*
 * Takes a reference. Of a partial interval it keeps only the changes. After -ENOMEM nothing is
 * lost: append the same interval again.
 */
int history_append(struct history *history, struct interval *interval);

/* For when memory is short: forgets the older half of the blocks, and of the unused paths. */
void history_shrink(struct history *history);

/* It lives as long as the history, and follows it. The latest interval is always kept. */
const struct block_source *history_source(const struct history *history);

/* These three give NULL if out of memory. */

/* Of the latest interval. It is built once and shared. */
struct snapshot *history_latest(struct history *history);

/* Of the interval in progress, once that is appended. */
struct snapshot *history_partial(struct history *history, struct interval *partial);

/* A row for each path that removed cgroups have had, with their totals and nothing else. */
struct snapshot *history_removed_totals(struct history *history, struct event_set *events);

/* Gives a copy of some of its records the names that go with them. Fails with -ENOMEM. */
int history_copy_names(const struct history *history, struct block *copy);

/* Why an interval was forgotten. */
enum history_limit {
	HISTORY_LIMIT_NONE,
	HISTORY_LIMIT_AGE,
	HISTORY_LIMIT_BYTES,
	HISTORY_LIMIT_PROCESS, /* history_shrink() */
};

struct history_state {
	enum history_limit limit;   /* that forgot last; none once the limits have changed */
	uint64_t kept_ns;	    /* the lengths of the kept intervals */
	uint64_t equation_failures; /* intervals whose raw parts did not add up to the system's */
	uint64_t restarts; /* how often all totals began again, to keep one from COUNT_MAX */
	uint64_t shrinks;
};

const struct history_state *history_state(const struct history *history);
void history_stats(const struct history *history, struct stats *stats);
