/* SPDX-License-Identifier: MIT */
/*
 * What `why` says of one stretch of time. Each request is a pass over all of that time, so there
 * are as few as will do, and the slowest has a thread of its own.
 */
#pragma once

#include <pthread.h>

#include "options/options.h"
#include "why/findings.h"

#define VERDICTS_LISTED 10
#define WAITS_READ 20000

/* Two clients of one daemon or archive, and what the user asked of it. */
struct source {
	const struct options *options;
	struct cgperf_client *client, *second; /* it owns only the second */
	struct cgperf_status *status;
};

void source_clear_at(struct source *source);
bool source_is_filtered(const struct source *source);
/* Adds --cgroup and --label. */
void source_add_filters(const struct source *source, struct query_list *query);

struct waits_request {
	struct cgperf_client *client;
	struct query_list query;
	pthread_t thread;
	bool is_running;
	int result;
	struct error error;
};

struct judgement {
	struct replies replies; /* `host` is also the `subject` */
	struct findings findings;
	struct waits_request request;
	struct cgperf_processes
		*processes; /* of the whole host. If NULL, `no_processes` says why. */
	struct error no_processes;

	const struct finding *listed[VERDICTS_LISTED]; /* the worst first */
	size_t listed_count, left_out;
};

/*
 * `time` chooses the intervals. Between the two calls it has its rows, and `source->second` is in
 * use. Clear it even if they fail. Its `subject` is NULL if nothing is kept of that time.
 */
int judgement_begin(struct judgement *judgement, const struct source *source,
		    const struct query_list *time, struct error *error);
int judgement_finish(struct judgement *judgement, struct error *error);
void judgement_clear(struct judgement *judgement);

void judgement_list(struct judgement *judgement, const struct finding *finding);

/* Gives the busiest of `time`, within the filters of `source` if `filtered`. */
int ask_processes(const struct source *source, const struct query_list *time, bool filtered,
		  struct cgperf_processes **processes, struct error *error);
