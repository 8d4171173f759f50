/* SPDX-License-Identifier: MIT */
/* Turns the accounts that the hooks filled into charges. It touches no kernel interface. */
#pragma once

#include "engine/bpf/shared.h"
#include "ledger/ledger.h"

#define NO_WORD (-1)

/* Where each of the ledger's events stands in an account. Word 0 is the time. */
struct layout {
	size_t word_count, event_count;
	size_t unread_word; /* the time for which the rationed events were not read */
	struct {
		int word;   /* or NO_WORD */
		bool timed; /* its times enabled and running follow it */
		bool rationed;
		int sample_word; /* or NO_WORD */
	} events[EVENTS_MAX];
};

static inline size_t account_size(const struct layout *layout)
{
	return sizeof(struct account) + layout->word_count * sizeof(__u64);
}

/* Charges the first account and the `used` after it, and zeroes them for the hooks. */
void bank_drain(void *bank, size_t used, const struct layout *layout, unsigned cpu,
		struct ledger *ledger);

/* Takes up to `ns` off the slice that was charged first, and returns how much. */
uint64_t bank_shorten_first(void *bank, size_t used, const struct layout *layout, uint64_t ns);

/* As bank_drain(), for a CPU's table of pairs. */
void pairs_drain(struct cpu_pair pairs[CPU_PAIRS_MAX], struct ledger *ledger);

/* For its stand-ins. */
void stand_ins_drain(struct stand_in stand_ins[STAND_INS_MAX], struct ledger *ledger);

/* And for one tier of its processes. With no ledger, they are dropped. */
void processes_drain(struct process_account *accounts, size_t count, struct ledger *ledger);

void bank_charge_spill(const struct spill_key *key, const struct spill_value *value,
		       const struct layout *layout, struct ledger *ledger);
