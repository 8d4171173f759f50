/* SPDX-License-Identifier: MIT */
/* From the daemon's replies to a verdict on one cgroup, or on each that was held up. */
#pragma once

#include "names/name-index.h"
#include "util/query-list.h"
#include "why/verdict.h"

/* All but `before` are of the same intervals. */
struct replies {
	struct query_list time;		  /* chooses them again */
	const char *cgroup;		  /* that was asked about, or NULL for the host */
	struct cgperf_snapshot *subject;  /* its rows, with every event */
	struct cgperf_snapshot *before;	  /* the same for the time before, or NULL */
	struct cgperf_snapshot *host;	  /* every cgroup that ran */
	struct cgperf_waits *waits;	  /* NULL if they were not counted */
	uint64_t window_ns;		  /* as asked for, or 0 */
	uint64_t long_wait_ns;		  /* 0 if it is not known */
	struct cgperf_snapshot *labelled; /* those of `host` that --label keeps, or NULL */
};

void replies_clear(struct replies *replies);
#define auto_replies __attribute__((cleanup(replies_clear)))

/* Whether the history began after the start of the window. */
bool replies_fall_short(const struct replies *replies);

#define PROCESSES_LISTED 5

struct finding {
	struct facts facts;
	struct verdict verdict;
	/* The busiest processes of whoever held it up, if `has_processes`. */
	bool has_processes;
	const struct cgperf_process *processes[PROCESSES_LISTED];
	size_t process_count;
	struct cgperf_processes *reply; /* that they are in, unless an earlier finding has it */
};

/* It borrows the replies. */
struct findings {
	const struct replies *replies;
	struct finding *items;
	size_t count, capacity;
	struct name_index names;
	size_t left_out; /* how many more were held up */
};

/*
 * `names` may have rows already. For a cgroup, there is one finding, on its subtree. For the host,
 * each cgroup is judged by its own tasks, so that none repeats the trouble of a descendant, and the
 * `most` worst are kept.
 */
int findings_make(struct findings *findings, const struct replies *replies, size_t most);
void findings_clear(struct findings *findings);
#define auto_findings __attribute__((cleanup(findings_clear)))
