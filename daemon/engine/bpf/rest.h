/* SPDX-License-Identifier: MIT */
/*
 * A CPU that has run no task since its last flush may rest: it is not interrupted, and the daemon
 * enters the time as idle by its own clock. The next flush finds that time in the first slice, and
 * takes it off.
 */
#pragma once

#include "engine/bpf/shared.h"
#include "ledger/ledger.h"

struct rest {
	bool is_quiet;	     /* its counters hardly moved between the last two flushes */
	uint64_t flushed_ns; /* CLOCK_MONOTONIC_RAW, just after the last */
	uint64_t ns;	     /* entered since then */
	uint64_t due_ns;     /* to be entered in the collection under way */
};

struct bpf_cpu;

/* In place of bpf_cpu_flush(), if it returns true. */
bool rest_try(struct bpf_cpu *cpu, const struct flush_request *request);

/* In place of bpf_cpu_drain(), likewise. */
bool rest_enter(struct bpf_cpu *cpu, struct ledger *ledger);

/* After a flush: what the system's counters advanced by since the one before, `lap_ns` ago. */
void rest_end(struct bpf_cpu *cpu, const struct reading *readings, uint64_t lap_ns);
