/* SPDX-License-Identifier: MIT */
/* Keeps a writer going in the archive's directory, whatever happens to the disk. It may block. */
#pragma once

#include "archive/directory.h"
#include "archive/writer.h"

/* A loss of power takes at most this much with it. */
#define SYNC_PERIOD_NS (30 * NS_PER_S)

struct recorder {
	struct directory directory;

	/* Its user sets these between calls, and `reopens` with the first two. */
	struct archive_limits limits;
	char *settings;
	bool reopens;
	bool suspect; /* a reader has found the database damaged */

	/* And reads these. */
	struct reach reach;
	uint64_t bytes, bytes_aside, damaged_blocks;
	struct error error;    /* of the last failure */
	struct error incident; /* something that it has got over; its user empties it */

	struct writer writer;
	bool is_open;
	uint64_t next_sync_ns, next_check_ns, next_aside_ns;
};

/* As writer_append(). With no block, it only opens the archive. After a failure it can go on. */
int recorder_write(struct recorder *recorder, struct block *block);

void recorder_finish(struct recorder *recorder);
