/* SPDX-License-Identifier: MIT */
/* The interval in progress: what the counters read, and whom the engine charged for it. */
#pragma once

#include "ledger/tree.h"
#include "model/interval.h"

/* In place of a cgroup id. */
#define OWNER_UNKNOWN UINT64_C(0)
#define OWNER_IDLE UINT64_MAX

struct charge {
	unsigned cpu;
	uint64_t cgroup_id; /* one that the tree does not know is unattributed, ... */
	uint64_t parent_id; /* ... unless it knows this one; 0 if the engine cannot tell */
	uint64_t process;   /* 0 unless a process count runs */
	uint64_t time_ns;
	/*
	 * One for each event. An event that cannot be multiplexed has `time_ns` for both times.
	 * Zeros stand for an event that is not counted on this CPU, or that was not seen: where the
	 * system's reading ran for less than it was enabled, the ledger takes the rest of `time_ns`
	 * as unmeasured.
	 */
	const struct reading *readings;
};

/* `tree` is borrowed. */
struct ledger *ledger_new(struct tree *tree, struct event_set *events);
void ledger_free(struct ledger *ledger);

/* Only while the ledger is empty: at start, or straight after ledger_close(). */
int ledger_set_events(struct ledger *ledger, struct event_set *events);

/* Charges add up, so an engine may make them in pieces. Short of memory, they are unattributed. */
void ledger_charge(struct ledger *ledger, const struct charge *charge);

/* A hint: these cgroups are a few charges away, and twice as many. */
void ledger_expect(struct ledger *ledger, uint64_t soon_id, uint64_t later_id);

/*
 * What a CPU counted between reads that were not at switches, one count for each event. The owners'
 * estimates cover it already, so it adds to the raw count of the unattributed, and not to its
 * value.
 */
void ledger_charge_unread(struct ledger *ledger, unsigned cpu, const uint64_t *counts);

/* Lays part of a cgroup's cpu-wait, which is charged as any count is, on an owner. */
void ledger_blame(struct ledger *ledger, uint64_t waiter_id, uint64_t holder_id, uint64_t ns);

/* From now on, an interval has that many of its busiest processes. */
void ledger_keep_processes(struct ledger *ledger, size_t count);

/* Says whose part of a cgroup's time was. The ids are as in a charge; the slot is ignored. */
void ledger_charge_process(struct ledger *ledger, uint64_t cgroup_id, uint64_t parent_id,
			   const struct process_time *time);

/* The time of processes that was dropped for want of room, ever. */
uint64_t ledger_lost_process_ns(const struct ledger *ledger);

/*
 * Adds what the counters of a CPU advanced by, whoever ran. `clock` is its cpu-clock's count, with
 * the time that surely passed as enabled: the difference is skew. The kernel's own time enabled
 * will not do, as it stops too. A counter that could not be read has the clock's time as enabled,
 * and nothing as running.
 */
void ledger_count(struct ledger *ledger, unsigned cpu, struct reading clock,
		  const struct reading *readings);

/* Shown every charge, with the cgroup that it fell to, or NULL. */
typedef void (*ledger_observer)(void *userdata, const struct charge *charge,
				const struct node *node);
void ledger_set_observer(struct ledger *ledger, ledger_observer observer, void *userdata);

/* Forgets the counts so far. */
void ledger_discard(struct ledger *ledger);

/* Ends the interval, or copies it so far. NULL if out of memory, and then it just goes on. */
struct interval *ledger_close(struct ledger *ledger);
struct interval *ledger_partial(struct ledger *ledger);
