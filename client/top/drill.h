/* SPDX-License-Identifier: MIT */
/* The processes of one cgroup, asked for again and again without holding up the screen. */
#pragma once

#include "common/error.h"
#include "options/handles.h"

struct drill {
	char *parameter;		    /* "cgroup=PATH"; NULL while top shows cgroups */
	struct cgperf_processes *processes; /* the latest reply, or NULL */
	struct error trouble;		    /* why there are no processes, or no counts */

	struct cgperf_client *client;
	struct cgperf_request *request;
	bool counting, cannot_count;
	uint64_t next_request_ns;
};

int drill_open(struct drill *drill, struct cgperf_client *client, const char *cgroup);
void drill_close(struct drill *drill);
const char *drill_cgroup(const struct drill *drill);

/* Hardly waits. Returns whether anything changed. */
bool drill_advance(struct drill *drill);
