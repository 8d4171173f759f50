/* SPDX-License-Identifier: MIT */
/*
 * The shares of the interval in progress. Charges add up on a page, which is *turned* when it is
 * long: its lines are packed, and appended to those of their CPUs. So a CPU can have a slot more
 * than once, until its shares are *merged*.
 */
#pragma once

#include "ledger/page.h"
#include "model/interval.h"

struct journal {
	struct page page;
	struct packed_cpu *cpus;
	size_t cpu_limit, cpu_capacity;
};

int journal_init(struct journal *journal, size_t events);
void journal_release(struct journal *journal);

/* Short of memory it gives up the owner and the CPU, but never a count. */
void journal_enter(struct journal *journal, uint32_t slot, unsigned cpu, uint64_t time_ns,
		   const struct reading *readings);

/* Gives a partial interval a copy of the shares, and any other room. -ENOMEM loses nothing. */
int journal_prepare(struct journal *journal, struct interval *interval);

/* Moves them into that room. Then the journal must be cleared. */
void journal_hand_over(struct journal *journal, struct interval *interval);

void journal_clear(struct journal *journal);

static inline bool journal_is_empty(const struct journal *journal)
{
	return journal->page.count == 0 && journal->cpu_limit == 0;
}
