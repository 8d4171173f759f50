/* SPDX-License-Identifier: MIT */
/*
 * The processes of one cgroup: those of a past interval, or those of the present, again and again.
 * Asking does not hold up the screen.
 */
#pragma once

#include "util/query-list.h"

struct process_view {
	char *parameter;		    /* "cgroup=PATH"; NULL while top shows cgroups */
	struct cgperf_processes *processes; /* the latest reply, or NULL */
	struct error trouble;		    /* why there are no processes, or no counts */

	uint64_t seq; /* of the interval, or 0 for the present */
	double time;  /* which tells it from that of another instance */

	struct query_list past;
	struct cgperf_client *client;
	struct cgperf_request *request;
	bool counting, cannot_count;
	uint64_t next_request_ns;
};

int process_view_open(struct process_view *view, struct cgperf_client *client, const char *cgroup);
void process_view_close(struct process_view *view);
const char *process_view_cgroup(const struct process_view *view);

/* Turns to that interval, or with NULL to the present, and drops what is of another time. */
void process_view_follow(struct process_view *view, const struct cgperf_snapshot *interval);

/* Hardly waits. Returns whether anything changed. */
bool process_view_advance(struct process_view *view);
