/* SPDX-License-Identifier: MIT */
/* For commands that make several requests: choosing intervals by those of an earlier reply. */
#pragma once

#include "util/query-list.h"

/* Adds what chooses the intervals of `span` again. */
void span_choose_same(struct query_list *query, const struct cgperf_snapshot *span);
/* Adds an "at" in the last interval before `span`. */
void span_choose_end_before(struct query_list *query, const struct cgperf_snapshot *span);
/* Adds a "window". */
void span_choose_length(struct query_list *query, uint64_t length_ns);

/* Fails with -ESTALE unless `reply` ends where `span` does. */
int span_check_same(const struct cgperf_snapshot *span, const struct cgperf_snapshot *reply,
		    struct error *error);
