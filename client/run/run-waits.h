/* SPDX-License-Identifier: MIT */
/*
 * Whom the command waited behind. Unlike counts, that has no running total, and the daemon forgets
 * it with its history. So a thread collects it while the command runs.
 */
#pragma once

#include <pthread.h>

#include "run/outcome.h"
#include "run/run-counts.h"

struct run_waits {
	const struct run_counts *counts;
	struct run_holders holders;
	uint64_t seq; /* the last interval that is in `holders` */

	pthread_t thread;
	int stop_fd; /* -1 without the thread */
	int period_ms;
};

/* Until run_waits_stop(), the client of `counts` is the thread's. */
void run_waits_start(struct run_waits *waits, const struct run_counts *counts,
		     const struct cgperf_status *status);
void run_waits_stop(struct run_waits *waits);

/* Adds the last moments. What cannot be had is left out, and shows as a sum that falls short. */
void run_waits_finish(struct run_waits *waits);
