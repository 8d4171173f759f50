/* SPDX-License-Identifier: MIT */
/* The recent intervals, packed, with the totals and names needed to make snapshots of them. */
#pragma once

#include "history/snapshot.h"
#include "model/interval.h"
#include "model/status.h"

struct history_limits {
	uint64_t span_ns;
	size_t bytes;
	size_t vacant_places; /* how many paths of removed cgroups are remembered */
};

/* How long a path keeps its row in history_by_path() after its last cgroup was removed. */
#define HISTORY_LINGER_NS (300 * NS_PER_S)

struct history *history_new(const struct history_limits *limits, bool tells_idle);
void history_free(struct history *history);
DEFINE_CLEANUP(struct history *, history_free)

void history_set_limits(struct history *history, const struct history_limits *limits);

/* `rules` is borrowed until the next call. */
void history_set_label_rules(struct history *history, const struct label_rules *rules);

/*
 * Takes a reference. Of a partial interval it keeps only the changes. After -ENOMEM nothing is
 * lost: append the same interval again.
 */
int history_append(struct history *history, struct interval *interval);

/* Intervals count from 1, and both are 0 before the first. The latest is always kept. */
uint64_t history_oldest(const struct history *history);
uint64_t history_latest(const struct history *history);

/* When a kept interval began and ended, in nanoseconds since the epoch. */
void history_times(const struct history *history, uint64_t seq, uint64_t *start_ns,
		   uint64_t *end_ns);

/* The kept interval that covers a time since the epoch, or 0. */
uint64_t history_find(const struct history *history, uint64_t time_ns);

/* The first of the kept intervals up to `last` whose lengths add up nearest to `window_ns`. */
uint64_t history_window(const struct history *history, uint64_t last, uint64_t window_ns);

/*
 * The kept intervals `first` to `last` as one, in terms of the events counted now. The totals of
 * an old interval cost a pass over all later ones, unless `before` is the snapshot that ends at
 * `first - 1`; it may be NULL. The latest interval is built once and shared. NULL if out of memory.
 */
struct snapshot *history_snapshot(struct history *history, uint64_t first, uint64_t last,
				  const struct snapshot *before);

/* A snapshot of the interval in progress, once it is appended. NULL if out of memory. */
struct snapshot *history_preview(struct history *history, struct interval *partial);

/*
 * The same with one row for each path, for readers that keep a series by name. If `snapshot` ends
 * with the latest interval, each total includes earlier cgroups of that path, and paths vacated
 * lately keep a row, marked removed. It has no split by CPU. NULL if out of memory.
 */
struct snapshot *history_by_path(struct history *history, struct snapshot *snapshot);

/* Intervals in which the raw counts of the parts did not add up to the system's. */
uint64_t history_equation_failures(const struct history *history);

/* How often all totals have begun again from 0, to keep one from reaching COUNT_MAX. */
uint64_t history_restarts(const struct history *history);

void history_stats(const struct history *history, struct stats *stats);
