/* SPDX-License-Identifier: MIT */
/*
 * A made-up host with a random life, recorded as the daemon would record it. It also keeps a plain
 * list of what it did, for tests to work out the right answers from.
 */
#pragma once

#include "archive/feed.h"
#include "archive/writer.h"
#include "query/answer.h"

#define WORLD_SLOTS 400
#define WORLD_ARCHIVES 2
#define WORLD_START_S UINT64_C(1700000000)

/* How often each thing happens: in one interval of so many, or never for 0. */
struct odds {
	unsigned birth, death, rename, fold;
	unsigned crowd; /* hundreds of cgroups come and go */
	unsigned reload, restart, reboot, clock_step;
};

struct past_interval {
	uint64_t start_ns, end_ns;
	uint64_t faults; /* of all cgroups */
	size_t first_count, end_count;
};

struct past_count {
	uint64_t id, faults;
};

struct world {
	struct odds odds;
	uint64_t interval_ns, time_ns;
	uint64_t history_ns;
	struct history *history;
	struct event_set *events;
	struct label_rules *rules;
	struct metric_set *metrics;
	struct author author;
	char *settings;

	char directory[64];
	struct recording {
		char path[96];
		struct archive_limits limits;
		struct feed feed;
		struct writer writer;
		bool paused; /* as if the disk were in trouble */
	} archives[WORLD_ARCHIVES];

	struct inhabitant {
		uint64_t id; /* 0 for a free slot */
		uint32_t parent, children;
		uint64_t born; /* parents first */
		char name[96];
	} slots[WORLD_SLOTS];
	uint64_t ids, births, instances;
	bool has_begun;	 /* the last answer was a series that had been begun */
	bool tells_tree; /* the next interval is an instance's first */

	struct past_interval *past;
	struct past_count *counts;
	size_t past_count, past_capacity, count_count, count_capacity;
};

/* The first archive keeps everything, and the second has `limits`. */
struct world *world_new(struct odds odds, uint64_t interval_ns, uint64_t history_ns,
			struct archive_limits limits);
void world_free(struct world *world);
DEFINE_CLEANUP(struct world *, world_free)

void world_run(struct world *world, size_t intervals);

/* The daemon is killed, and another starts after a while. */
void world_restart(struct world *world, uint64_t down_ns, bool reboots);

/*
 * Each gives the reply, or the error after "error: ", to be freed. The first asks a daemon with
 * that archive, or with none for NULL; the second asks a file.
 */
char *world_ask(struct world *world, const struct recording *archive, const char *target);
char *world_ask_file(struct world *world, const char *path, const char *target);

/* Runs cgperfctl export on the first archive, with the flags up to NULL. Returns the file's path.
 */
char *world_export(const struct world *world, ...);
