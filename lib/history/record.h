/* SPDX-License-Identifier: MIT */
/*
 * A kept interval: the `self` of each owner that ran, summed over CPUs, in variable-length
 * integers. Subtree counts and totals are worked out when somebody asks.
 */
#pragma once

#include "history/catalog.h"

/* The events that some records were made with. */
struct columns {
	size_t count;
	int current[EVENTS_MAX]; /* each one's index among the events counted now, or -1 */
	size_t records;
	struct columns *prev, *next;
};

struct record {
	uint64_t time_ns, length_ns, elapsed_ns, gap_ns;
	uint64_t clock_ns; /* all lengths so far: a time that no clock step moves */
	unsigned cpus;
	struct columns *columns;
	size_t size;
	uint8_t bytes[];
};

/* NULL if out of memory. Release it with free(). */
struct record *record_pack(const struct interval *interval, const struct roster *roster,
			   struct columns *columns);

struct entry {
	uint32_t index; /* in the roster */
	uint32_t folded;
	uint64_t time_ns;
	struct amount amounts[EVENTS_MAX]; /* by the events counted now */
};

struct record_reader {
	const struct record *record;
	const uint8_t *next;
	struct entry entry;
};

void record_open(struct record_reader *reader, const struct record *record);

/* NULL after the last. */
const struct entry *record_read(struct record_reader *reader);
