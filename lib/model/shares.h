/* SPDX-License-Identifier: MIT */
/* What the owners counted on one CPU, packed: a large machine has half a million such shares. */
#pragma once

#include "common/bytes.h"
#include "model/amount.h"
#include "model/event.h"

/* Whom a share belongs to. Each tracked cgroup has a slot, which is reused after its removal. */
enum {
	SLOT_SYSTEM,
	SLOT_IDLE,
	SLOT_UNATTRIBUTED,
	SLOT_ROOT,
};

/* What one owner counted on one CPU. */
struct share {
	uint32_t slot;
	uint64_t time_ns;
	struct reading readings[EVENTS_MAX];
};

/* In no order. Start from zeros. */
struct shares {
	struct bytes bytes;
	uint32_t count, slot_limit; /* the latter is above every slot */
	uint64_t multiplexed;	    /* a bit for each event that the system's share has in part */
};

/* Appends one, with a reading for each event. Fails with -ENOMEM. */
int shares_put(struct shares *shares, uint32_t slot, uint64_t time_ns,
	       const struct reading *readings, size_t events);

/* Gives the one at `*offset` as it was put, and moves past it. False at the end. */
bool shares_get(const struct shares *shares, size_t *offset, size_t events, struct share *share);

/* The same for a reader: an owner's time for which an event went unseen counts as enabled. */
bool shares_read(const struct shares *shares, size_t *offset, size_t events, struct share *share);

/* Fails with -ENOMEM, and then leaves `copy` alone. */
int shares_copy(struct shares *copy, const struct shares *shares);

/* Frees an array of them, which may be NULL. */
void shares_free(struct shares *by_cpu, size_t count);
