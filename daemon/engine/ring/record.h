/* SPDX-License-Identifier: MIT */
/* The records in a perf ring, taken apart. No I/O, and no trust in sizes. */
#pragma once

#include <linux/perf_event.h>

#include "common/util.h"

/* A record's size is 16 bits. */
#define RING_RECORD_WORDS_MAX (65536 / sizeof(uint64_t))

/* The records from `position` up to `end`. Positions count bytes, and never wrap. */
struct ring_cursor {
	const uint64_t *ring;
	uint64_t ring_bytes; /* a power of two */
	uint64_t position, end;
	uint64_t
		*spare; /* RING_RECORD_WORDS_MAX words, where a record that wraps is put together */
};

/* Good until the cursor moves again. */
struct ring_record {
	uint32_t type;
	uint64_t position;
	const uint64_t *words; /* those after the header */
	size_t word_count;
};

/* Not a type of the kernel's. It stands for all that is left after a header of impossible size. */
#define RING_RECORD_MALFORMED 0

/* False at the end. */
bool ring_record_next(struct ring_cursor *cursor, struct ring_record *record);

struct group_value {
	uint64_t count, id;
};

/* A group's counters, as read() and samples lay them out. */
struct group_reading {
	uint64_t count; /* of values, the leader's first */
	uint64_t enabled_ns, running_ns;
	struct group_value values[];
};

/* NULL unless the words are exactly one such reading. */
const struct group_reading *group_reading_parse(const uint64_t *words, size_t word_count);

/* The value of the counter with that id, or NULL. It is looked for at `likely` first. */
const struct group_value *group_reading_find(const struct group_reading *reading, uint64_t id,
					     size_t likely);

/* Each of these returns false for a record of another type, or of the wrong shape. */
bool ring_record_as_switch(const struct ring_record *record, const struct group_reading **reading,
			   uint64_t *cgroup_id);
bool ring_record_as_probe(const struct ring_record *record, uint64_t *cgroup_id);
bool ring_record_as_loss(const struct ring_record *record, uint64_t *lost);
bool ring_record_as_name(const struct ring_record *record, uint64_t *cgroup_id, const char **path);
