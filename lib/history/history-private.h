/* SPDX-License-Identifier: MIT */
/* Shared by the history and by the files that make snapshots of it. */
#pragma once

#include "history/history.h"
#include "history/record.h"

struct history {
	struct history_limits limits;
	bool tells_idle;
	struct roster roster;

	struct event_set *events;
	struct columns *columns;	     /* the current ones first */
	uint64_t counted_since[EVENTS_MAX];  /* the first interval that has each event */
	uint64_t measured_since[EVENTS_MAX]; /* the first in which it ran, or 0 */

	struct record **records; /* interval N is at N % capacity */
	size_t record_capacity, record_bytes;
	uint64_t oldest, latest;
	uint64_t equation_failures, restarts;

	struct interval *latest_interval; /* for its split by CPU */
	struct snapshot *latest_snapshot; /* once somebody has asked */
};

static inline struct record *history_record(const struct history *history, uint64_t seq)
{
	return history->records[seq % history->record_capacity];
}

/* Where a snapshot's row came from. */
struct row_origin {
	uint32_t index, slot; /* of its life */
	uint32_t parent;      /* a row, or NO_ROW */
	bool ended; /* within the snapshot, so its total has gone to its parent and place */
	uint64_t serial;
};

struct snapshot_storage {
	struct row_origin *origins; /* by row */
	uint64_t *totals;
	uint64_t restarts;	/* of the history's totals, before these */
	struct amount *amounts; /* handed out to the rows that ran */
	size_t amounts_used;

	struct interval *interval; /* if it can be split by CPU */
	uint32_t *share_start;	   /* by owner, into `share_order`; both are made on first use */
	uint32_t *share_order;
};

/* Rows that read 0, with room for all of them to be filled. NULL if out of memory. */
struct snapshot *snapshot_new(struct event_set *events, size_t rows);

/* The system, idle and unattributed by their slots, and after them the rows. */
struct row *snapshot_owner(struct snapshot *snapshot, size_t owner);

/* For the builders. Nothing may be added to a row's `self` once its `delta` has been added to. */
void snapshot_add_self(struct snapshot *snapshot, struct row *row, const struct amount *amounts);
void snapshot_add_delta(struct snapshot *snapshot, struct row *row, const struct amount *amounts);

/* Adds both from a row of another snapshot. Not for a row that the two above have added to. */
void snapshot_add_row(struct snapshot *snapshot, struct row *row, const struct row *other);

static inline uint64_t *row_total(struct row *row)
{
	return (uint64_t *)row->total;
}

/* The intervals `first` to `last`, or else `partial` alone, which follows the latest. */
struct snapshot *rollup(struct history *history, uint64_t first, uint64_t last,
			const struct record *partial, const struct snapshot *before);
