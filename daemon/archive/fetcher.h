/* SPDX-License-Identifier: MIT */
/* Fetches from the archive for queries, in a thread. No query waits for a disk that hangs. */
#pragma once

#include "archive/directory.h"
#include "archive/walk.h"
#include "archive/worker.h"

/* For one read or write. */
#define DISK_PATIENCE_NS (5 * NS_PER_S)

typedef void (*fetcher_done)(void *request, struct walk *walk);

/* Start from zeros. */
struct fetcher {
	const struct directory *directory;
	struct worker worker;
	sd_event_source *patience;
	struct read *reads; /* the first is under way */

	/* What it has found. */
	bool hangs;
	bool suspect; /* the database seems damaged; its user resets this */
	uint64_t damaged_blocks;
};

int fetcher_start(struct fetcher *fetcher, const struct directory *directory, sd_event *loop,
		  struct mailbox *mailbox);

/*
 * Calls `done` with the walk after walk_next(), or with no run if that failed. If the disk hangs,
 * `done` gets another walk, which finds nothing.
 */
void fetcher_post(struct fetcher *fetcher, struct walk *walk, fetcher_done done, void *request);

/* For those that the writer has passed over. */
void fetcher_note_damage(struct fetcher *fetcher, uint64_t blocks);

/* The thread must be idle. */
void fetcher_end(struct fetcher *fetcher);
