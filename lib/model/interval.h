/* SPDX-License-Identifier: MIT */
/* What the counting thread hands to the serving thread at each tick. */
#pragma once

#include "model/shares.h"
#include "model/waits.h"

enum change_kind {
	CHANGE_ADDED,
	CHANGE_RENAMED,
	CHANGE_FOLDED,	/* its number of untracked descendants is now `folded` */
	CHANGE_REMOVED, /* this interval is its last; children come before their parents */
	CHANGE_DROPPED, /* the same, but it lives on, untracked */
};

struct change {
	enum change_kind kind;
	uint32_t slot, parent_slot, folded;
	uint64_t id;
	char *name; /* the last part of the path, as the kernel has it */
};

void changes_free(struct change *changes, size_t count);

/* Part of a cgroup's own cpu-wait, and who held the CPU meanwhile. */
struct blame {
	uint32_t waiter_slot;
	enum holder_kind kind;
	uint64_t ns;

	/* For a cgroup that no longer has a row: its id, and an ancestor's slot or 0. */
	uint32_t holder_slot;
	uint64_t gone_id;
};

#define PROCESS_HISTORY_MAX 1000
#define COMM_SIZE 16

/*
 * The CPU time of one process under one name in one cgroup. Or, with no pid, that of several with
 * one name, *gathered*: they ran in that cgroup or below it.
 */
struct process_time {
	uint32_t slot;
	uint32_t pid, ppid; /* both 0 if gathered */
	uint32_t exits;	    /* how many of them exited in this interval */
	uint64_t start_ns;  /* tells apart those that have had one pid; 0 if gathered */
	uint64_t ns;
	char comm[COMM_SIZE]; /* as the kernel has it, padded with NULs */
};

struct interval {
	atomic_uint references;
	bool partial;	  /* still in progress: its shares will be handed over again */
	uint64_t time_ns; /* its end, since the epoch */
	uint64_t length_ns;
	unsigned cpus, cpu_limit; /* how many count now; one above the highest that has a share */
	uint64_t elapsed_ns, counted_ns; /* summed over CPUs; they differ by the skew */
	uint64_t gap_ns;
	struct event_set *events;

	struct change *changes; /* of the tree, since the last hand-over, in order */
	size_t change_count;
	size_t changes_taken; /* how far the history has got */

	struct shares *shares; /* by CPU below `cpu_limit`; each has a slot at most once */

	/* By event: what is in no share but the system's. The unattributed then has a share. */
	uint64_t unread[EVENTS_MAX];

	struct blame *blames; /* the largest; the rest of each cpu-wait is `other` */
	size_t blame_count;

	bool has_processes;		/* they are being kept, even if none ran */
	struct process_time *processes; /* the busiest, in any order */
	size_t process_count;
};

size_t interval_share_count(const struct interval *interval);

/* Above every slot that has a share, and at least SLOT_ROOT. */
uint32_t interval_slot_limit(const struct interval *interval);

struct interval *interval_ref(struct interval *interval);
void interval_unref(struct interval *interval);
DEFINE_CLEANUP(struct interval *, interval_unref)

/* The fraction of the time that the counters missed; 0 if that is within noise. */
double skew_fraction(uint64_t elapsed_ns, uint64_t counted_ns);
