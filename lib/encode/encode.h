/* SPDX-License-Identifier: MIT */
/* Writes the bodies of replies. Each function appends to a text, and leaves any failure in it. */
#pragma once

#include "encode/text.h"
#include "metrics/metric.h"
#include "model/process.h"
#include "model/status.h"
#include "query/select.h"

#define SCHEMA_VERSION 1

/* Who is answering. */
struct identity {
	const char *host, *instance, *engine;
	uint64_t interval_ns; /* as configured */
};

/* A snapshot, as one query sees it. */
struct view {
	const struct identity *identity;
	const struct metric_set *metrics;
	const struct query *query;
	struct snapshot *snapshot;
	const struct selection *selection;
	uint64_t missed; /* intervals before it that the reader wanted, and that are gone */
};

void encode_snapshot(struct text *text, const struct view *view);

/* These two need a snapshot that has one row for each path. */
void encode_keyed(struct text *text, const struct view *view);
void encode_prometheus(struct text *text, const struct view *view);

/* The daemon's own metrics, which follow the counts. */
void encode_prometheus_status(struct text *text, const struct identity *identity,
			      const struct status *status);

/* `latest` is NULL before the first interval. */
void encode_status(struct text *text, const struct identity *identity, const struct status *status,
		   const struct snapshot *latest);

void encode_health(struct text *text, uint64_t seq, uint64_t age_ns);

/* `events` is ignored unless the processes were counted. */
void encode_processes(struct text *text, const struct process_table *table,
		      const struct event_choice *events);

void encode_error(struct text *text, const char *message);

#define KEYED_NAME_MAX 80

/* The name that format=keyed gives to a printed path. It depends on nothing else. */
void keyed_name(const char *path, char name[KEYED_NAME_MAX + 1]);
