/* SPDX-License-Identifier: MIT */
/* A tree, a ledger and a history wired as the daemon wires them, for tests to play engine to. */
#pragma once

#include "history/history.h"
#include "history/replay.h"
#include "ledger/ledger.h"

#define ROOT_ID 1

struct books {
	struct tree *tree;
	struct event_set *events;
	struct ledger *ledger;
	struct history *history;
	uint64_t time_ns;
};

/* `names` are split by commas. Intervals last a second, and the history keeps a day of them. */
struct event_set *events_named(const char *names);
struct books books_open(const char *names, size_t max_cgroups);
void books_close_at(struct books *books);

/* One microsecond in which every event counted `count`, for the system and for the owner. */
void books_run(struct books *books, unsigned cpu, uint64_t cgroup_id, uint64_t count);

/* The same with a reading for each event. */
void books_enter(struct books *books, unsigned cpu, uint64_t cgroup_id, uint64_t time_ns,
		 const struct reading *readings);

/* Cuts, ends the interval and returns its snapshot. */
struct snapshot *books_tick(struct books *books);

/* The same without the cut. */
struct snapshot *books_publish(struct books *books);

/*
 * Reads kept intervals from the blocks, in steps of random sizes. `replay` is a reader to go on
 * with, or NULL for a fresh one.
 */
struct snapshot *snapshot_of(struct history *history, uint64_t first, uint64_t last,
			     struct replay *replay);

/* With one row for each path, as of the latest interval. */
struct snapshot *series_of(struct history *history, struct snapshot *snapshot);

/* The last row with that path, or NULL. */
const struct row *row_at(const struct snapshot *snapshot, const char *path);
