/* SPDX-License-Identifier: MIT */
/* The processes of one cgroup, asked for again and again without holding up the screen. */
#pragma once

#include "common/error.h"
#include "util/handles.h"

struct process_view {
	char *parameter;		    /* "cgroup=PATH"; NULL while top shows cgroups */
	struct cgperf_processes *processes; /* the latest reply, or NULL */
	struct error trouble;		    /* why there are no processes, or no counts */

	struct cgperf_client *client;
	struct cgperf_request *request;
	bool counting, cannot_count;
	uint64_t next_request_ns;
};

int process_view_open(struct process_view *view, struct cgperf_client *client, const char *cgroup);
void process_view_close(struct process_view *view);
const char *process_view_cgroup(const struct process_view *view);

/* Hardly waits. Returns whether anything changed. */
bool process_view_advance(struct process_view *view);
