/* SPDX-License-Identifier: MIT */
/* What each run came to, and the mean of several. There is no I/O here. */
#pragma once

#include "common/util.h"

#define REPEAT_MAX 10000

/* A run was disturbed if it lost this much time, and this share of its length or its CPU time. */
#define DISTURBED_NS_MIN 1e6
#define DISTURBED_SHARE_MIN 0.02

/* Past the first while they are added up, and the second in the end, the rest is "other". */
#define HOLDERS_GATHERED_MAX 1024
#define HOLDERS_KEPT_MAX 20

/* Someone who had the CPU while the command waited for it. */
struct run_holder {
	char *behind; /* a path, "itself", "idle", "other" or "unknown" */
	char *name;   /* the short name, or `behind` again */
	double ns;
};

struct run_holders {
	struct run_holder *items;
	size_t count, capacity;
};

/* Adds to the holder's time so far. Its name may have come late, so the last one stays. */
int run_holders_add(struct run_holders *holders, const char *behind, const char *name, double ns);
/* Sorts them, largest first, and keeps only the largest cgroups apart. */
int run_holders_finish(struct run_holders *holders);
double run_holders_sum(const struct run_holders *holders);
void run_holders_clear(struct run_holders *holders);

enum run_time {
	TIME_ELAPSED,
	TIME_USER,
	TIME_SYSTEM,
	TIME_WAITED,
	TIME_THROTTLED,
	TIME_BLOCKED,
	TIME_UNRECORDED, /* the part of TIME_WAITED that has no holder */
	RUN_TIMES,
};

/* As JSON and CSV call them. */
extern const char *const run_time_names[RUN_TIMES];

struct run_total {
	char *missing; /* why there is no count, or NULL */
	uint64_t count;
	bool estimated;
};

struct outcome {
	char *cgroup;
	int exit_status;
	bool interrupted;
	size_t left_running;
	double ns[RUN_TIMES]; /* NAN where not measured */
	char *why_no_waits;   /* NULL if they were measured */
	struct run_holders holders;
	struct run_total *totals; /* one for each event that is reported */
	size_t total_count;
};

void outcome_clear_at(struct outcome *outcome);

/* The time that neighbours and CPU limits took from it, as far as that is known. */
double outcome_lost_ns(const struct outcome *outcome);
/* The cgroup that it waited behind longest, or NULL. */
const struct run_holder *outcome_worst_neighbour(const struct outcome *outcome);

enum disturbance {
	UNDISTURBED,
	MAYBE_DISTURBED, /* too little was measured to tell */
	DISTURBED,
};

enum disturbance outcome_disturbance(const struct outcome *outcome);

/* The spread is the standard deviation of the sample. Both are NAN where there is none. */
struct run_figure {
	double mean, spread;
};

struct run_series {
	struct outcome *runs;
	size_t count, capacity;

	/* The rest is set by run_series_finish(). */
	size_t averaged;     /* the first so many: one that was interrupted counts only if alone */
	struct outcome mean; /* with rounded counts, and the status of the last run that failed */
	enum disturbance disturbance; /* the worst */
	struct run_figure times[RUN_TIMES], *events;
};

/* There must be a run. */
int run_series_finish(struct run_series *series);
void run_series_clear(struct run_series *series);
