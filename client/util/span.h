/* SPDX-License-Identifier: MIT */
/* For commands that make several requests: choosing intervals by those of an earlier reply. */
#pragma once

#include "util/query-list.h"

/* A smaller step of the clock is taken for the jitter of ticks. */
#define CLOCK_STEP_MIN_S 1

/* In seconds since the epoch. */
double span_start(const struct cgperf_snapshot *span);
double span_middle(const struct cgperf_snapshot *span);
/* From its start to its end, with any time between that has no record. */
uint64_t span_extent_ns(const struct cgperf_snapshot *span);
/* Then not all of it need lie between the times of its start and its end. */
bool span_was_set_back(const struct cgperf_snapshot *span);

bool span_same_instance(const struct cgperf_snapshot *a, const struct cgperf_snapshot *b);
/* Whether all of `earlier` comes before `later`. */
bool span_precedes(const struct cgperf_snapshot *earlier, const struct cgperf_snapshot *later);
/* The time between the two, or 0. */
uint64_t span_gap_ns(const struct cgperf_snapshot *earlier, const struct cgperf_snapshot *later);

/*
 * The first request of several. Adds to `again` what chooses the same intervals as `time` did, even
 * if the clock was set back among them.
 */
int span_get(struct cgperf_client *client, const struct query_list *time,
	     const struct query_list *filters, struct cgperf_snapshot **span,
	     struct query_list *again, struct error *error);
/* Adds what chooses a span again by its ends, for one that is short or was found by them. */
void span_choose_same(struct query_list *query, const struct cgperf_snapshot *span);

/* Fails with -ERANGE if the next two could find a time inside `span`. */
int span_check_start(const struct cgperf_snapshot *span, struct error *error);
/* Adds an "at" in the last interval before `span`. */
void span_choose_end_before(struct query_list *query, const struct cgperf_snapshot *span);
/* The same, however long nothing was recorded before `span`. -ENOENT if nothing ever was. */
int span_find_end_before(struct query_list *query, struct cgperf_client *client,
			 const struct cgperf_snapshot *span, struct error *error);
/* Adds a "window". */
void span_choose_length(struct query_list *query, uint64_t length_ns);

/* Fails with -ESTALE unless `reply` ends where `span` does. */
int span_check_same(const struct cgperf_snapshot *span, const struct cgperf_snapshot *reply,
		    struct error *error);
