/* SPDX-License-Identifier: MIT */
/* A history made of chosen counts, for the tests of queries, encoders and the server. */
#pragma once

#include "history/history.h"
#include "query/answer.h"

/* cycles is unsupported, and no cgroup can own energy. */
enum {
	SAMPLE_CLOCK,
	SAMPLE_FAULTS,
	SAMPLE_CYCLES,
	SAMPLE_ENERGY,
	SAMPLE_EVENTS
};

#define SAMPLE_CPUS 2
#define SAMPLE_START_S UINT64_C(1700000000)

struct sample {
	struct history *history;
	struct event_set *events;
	struct label_rules *rules;
	struct metric_set *metrics;
	struct tallies *tallies;
	unsigned faults_percent; /* how much of the time page-faults is counting; 100 at first */

	struct interval *open;
	struct share system[SAMPLE_CPUS]; /* in that, so far */
	size_t change_capacity;
	uint32_t slots;
};

/* It has the root, in SLOT_ROOT, and keeps `kept` intervals of a second each. */
struct sample *sample_new(unsigned kept);
void sample_free(struct sample *sample);
DEFINE_CLEANUP(struct sample *, sample_free)

/* Returns the slot, which is also the id. */
uint32_t sample_add(struct sample *sample, uint32_t parent, const char *name);
void sample_remove(struct sample *sample, uint32_t slot);

/* Charges the slot and the system. Once an interval for each slot and CPU, which is 0 or 1. */
void sample_run(struct sample *sample, uint32_t slot, uint32_t cpu, uint64_t time_ns,
		uint64_t faults);

void sample_tick(struct sample *sample);
struct snapshot *sample_latest(struct sample *sample);

/* Appends all of the answer that needs no further interval. */
int sample_answer(const struct sample *sample, const struct block_source *source,
		  const struct query *query, struct text *text, struct error *error);

/* The same with no history, and an archive that gives this block whatever it is asked for. */
int sample_answer_block(const struct sample *sample, struct block *block, const struct query *query,
			struct text *text, struct error *error);
