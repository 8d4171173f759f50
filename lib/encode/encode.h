/* SPDX-License-Identifier: MIT */
/* Writes the bodies of replies. Each function appends to a text, and leaves any failure in it. */
#pragma once

#include "common/budget.h"
#include "encode/text.h"
#include "metrics/metric.h"
#include "model/process.h"
#include "model/selection.h"
#include "model/status.h"

#define SCHEMA_VERSION 1

/* Who is answering. */
struct origin {
	const char *host, *instance, *engine;
	uint64_t interval_ns; /* as configured */
};

/* What a reply lacks of the time that was asked for. */
struct gaps {
	uint64_t missed; /* intervals before it that the reader wanted, and that are gone */
	uint64_t missing_ns, resolution_ns;
	uint64_t start_ns; /* 0 if its intervals follow each other, so that their lengths tell it */
};

/* A snapshot, as one query sees it. */
struct view {
	const struct origin *origin;
	const struct metric_set *metrics;
	struct snapshot *snapshot;
	const struct selection *selection;
	const struct wait_selection *waits;	   /* or NULL */
	const struct process_selection *processes; /* or NULL */
	const struct group_by *group_by; /* NULL unless the rows and waits are those of groups */
	struct gaps gaps;
	bool own, raw, per_cpu;
};

/*
 * These work in steps, and return 0 or -EAGAIN. `*done` is theirs, and starts at 0. The last two
 * need a snapshot that has one row for each path.
 */
int encode_snapshot(struct text *text, const struct view *view, size_t *done, int64_t *budget);
int encode_waits(struct text *text, const struct view *view, size_t *done, int64_t *budget);
int encode_process_history(struct text *text, const struct view *view, size_t *done,
			   int64_t *budget);
int encode_keyed(struct text *text, const struct view *view, size_t *done, int64_t *budget);
int encode_prometheus(struct text *text, const struct view *view, size_t *done, int64_t *budget);

/* What a byte of a row costs, with the labels, metrics and names that are worked out for it. */
#define ENCODE_BYTE_COST 8

/* Pays for what was written since the text had that length. Returns whether to go on at once. */
static inline bool encode_spend(const struct text *text, size_t length, int64_t *budget)
{
	*budget -= text->failure ? 0 : ENCODE_BYTE_COST * (int64_t)(text->length - length);
	return *budget > 0;
}

/* The daemon's own metrics, which follow the counts. */
void encode_prometheus_status(struct text *text, const struct origin *origin,
			      const struct status *status);

/* `latest` is NULL before the first interval. */
void encode_status(struct text *text, const struct origin *origin, const struct status *status,
		   const struct snapshot *latest);

void encode_health(struct text *text, uint64_t seq, uint64_t age_ns);

/* `events` is ignored unless the processes were counted. */
void encode_processes(struct text *text, const struct process_table *table,
		      const struct event_choice *events);

void encode_error(struct text *text, const char *message);

#define KEYED_NAME_MAX 80

/* The name that format=keyed gives to a printed path. It depends on nothing else. */
void keyed_name(const char *path, char name[KEYED_NAME_MAX + 1]);
