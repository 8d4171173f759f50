/* SPDX-License-Identifier: MIT */
/* What was measured of one cgroup. A number that was not measured is NAN. */
#pragma once

#include "util/handles.h"
#include "why/culprits.h"

/* The events that `why` reads. The first TIME_MEASURES are in ns. */
enum measure {
	MEASURE_RAN,
	MEASURE_WAITED,
	MEASURE_THROTTLED,
	MEASURE_BLOCKED,
	MEASURE_LONG_WAITS,
	MEASURE_CYCLES,
	MEASURE_INSTRUCTIONS,
	MEASURE_CACHE_MISSES,
	MEASURES,
};

#define TIME_MEASURES MEASURE_LONG_WAITS

struct measure_info {
	const char *key, *name;
};

extern const struct measure_info measure_infos[MEASURES];

/* Why cgroups have no such count in this snapshot, or NULL if they have. */
const char *measure_lack(const struct cgperf_snapshot *snapshot, enum measure measure);

struct usage {
	double interval_ns;
	double of[MEASURES];
	bool estimated; /* the counts of the PMU are */
};

/* Starts from 0 for what the snapshot measures. With NULL, nothing is measured. */
struct usage usage_start(const struct cgperf_snapshot *snapshot);
void usage_add(struct usage *usage, const struct cgperf_row *row, enum cgperf_count kind);

double usage_cpus(const struct usage *usage);
double usage_ipc(const struct usage *usage);
/* Cache misses for each thousand instructions. */
double usage_mpki(const struct usage *usage);

/* Who held the CPU during a wait. */
enum holder {
	HOLDER_NEIGHBOUR,
	HOLDER_ITSELF,
	HOLDER_IDLE,
	HOLDER_OTHER,
	HOLDER_UNKNOWN,
	HOLDERS,
};

struct facts {
	const char *cgroup;
	bool subtree; /* or else its own tasks only */
	struct usage now, before;
	double long_wait_ns; /* the least that a long wait takes, or 0 if that is not known */
	double behind_ns[HOLDERS];
	struct culprits culprits; /* they add up to behind_ns[HOLDER_NEIGHBOUR] */
};

/* Whether they are about the tasks of that cgroup. */
bool facts_cover(const struct facts *facts, const char *path);

/* Skips a wait that is not this cgroup's. */
int facts_add_wait(struct facts *facts, const struct cgperf_wait *wait);
/* After the last wait. Time that no wait accounts for becomes HOLDER_UNKNOWN's. */
void facts_finish(struct facts *facts);
/* All of `behind_ns`. */
double facts_waited_ns(const struct facts *facts);
