/* SPDX-License-Identifier: MIT */
/* The CPU time of processes in the interval in progress, and the few that the interval keeps. */
#pragma once

#include "ledger/tree.h"

/* With this many entries, the smaller ones are gathered without waiting for the interval's end. */
#define BUSIEST_ENTRIES_MAX 32768

/* Start from zeros, and set `kept`. */
struct busiest {
	size_t kept; /* of processes, and as many again that are gathered */
	struct busiest_entry *entries;
	size_t count, capacity;
	uint16_t *buckets; /* room for a hash table of the entries, made anew for each merge */
	size_t bucket_capacity;
	uint64_t lost_ns;
};

/* Times add up. The node must stay in the tree until the next busiest_clear(). */
void busiest_add(struct busiest *busiest, const struct node *node, const struct process_time *time);

/* Sets the interval's processes from the times so far, which stay. */
int busiest_hand_over(const struct busiest *busiest, struct interval *interval);

void busiest_clear(struct busiest *busiest);
