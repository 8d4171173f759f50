/* SPDX-License-Identifier: MIT */
/* A snapshot, whose heading also starts the other replies that are about intervals. */
#pragma once

#include "cgperf/layout.h"
#include "cgperf/row.h"

struct cgperf_snapshot {
	struct reply reply;
	const char *host, *instance, *engine;
	uint64_t seq, first_seq, missed, interval_ns, gap_ns, missing_ns, resolution_ns;
	double time, start_time, skew;
	unsigned cpus;
	bool partial;
	struct strings unmatched, group_by;
	struct cgperf_row system, idle, unattributed, *rows, *groups;
	size_t row_count, group_count;
	struct snapshot_layout layout;
};

/* Refuses an error in place of a document, and a schema that is too new. */
int reply_check_schema(const struct node *root, struct error *error);

/* Reads all but the cgroups. */
int reply_read_heading(struct cgperf_snapshot *snapshot, const struct node *root,
		       struct error *error);

/* A `hollow` snapshot has its whole text, which is checked, but no rows or groups. */
int snapshot_parse(const char *json, size_t length, bool hollow, struct cgperf_snapshot **snapshot,
		   struct error *error);
