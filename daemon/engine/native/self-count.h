/* SPDX-License-Identifier: MIT */
/*
 * The kernel's counter for a cgroup includes its descendants. This finds the cgroup's own
 * share, for one event on one CPU. No I/O.
 *
 * Read parents before children. A child that runs between the two reads is then ahead of its
 * parent, which owes that until its next read, so that no count is ever given to both.
 */
#pragma once

#include "model/amount.h"

/* Start from zeros. */
struct self_count {
	struct reading fetched; /* the counter, as last read */
	struct reading last;	/* the same, when it was last entered */
	struct reading step;	/* what it had advanced by then */
	uint64_t owed;		/* the children's counts that have not been deducted yet */
	uint64_t blind_ns;	/* the children's time in which their counters never ran */
};

/* Enters what has been fetched, and claims it from `parent`, which may be NULL. */
void self_count_enter(struct self_count *self, struct self_count *parent);

/* The cgroup's own share of the step, given the time that its own tasks ran. */
struct reading self_count_settle(struct self_count *self, uint64_t own_ns);

/* What is left of `amount` after paying as much of `*owed` as it covers. */
static inline uint64_t pay_off(uint64_t amount, uint64_t *owed)
{
	uint64_t paid = MIN(amount, *owed);

	*owed -= paid;
	return amount - paid;
}
