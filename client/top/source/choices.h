/* SPDX-License-Identifier: MIT */
/* Which rows the user wants to see, and in what order. */
#pragma once

#include "model/layout.h"
#include "model/search.h"
#include "options/options.h"

#define SORT_KEY_SIZE 256
#define SORT_TERMS_MAX 4

/* Rows are sorted by the sum of these: some events, or one metric. Unused bytes are 0. */
struct sort_terms {
	char keys[SORT_TERMS_MAX][SORT_KEY_SIZE];
	size_t count;
};

struct choices {
	char sort_key[SORT_KEY_SIZE]; /* of the column that was picked; "" for the default */
	struct sort_terms sort;	      /* what that comes to, with the events that there are */
	struct sort_terms also;	      /* follows from that: see layout_step() */
	char search[SEARCH_SIZE];
	const char *group_by; /* or NULL */
	bool own, only_active;
	struct layout_options layout;
};

/* Whether both give the same lines, though maybe another window of them. */
bool choices_agree(const struct choices *a, const struct choices *b);

/* A search shows all that it finds, and groups are no tree. */
struct layout_options choices_layout(const struct choices *choices);

/* Adds the command line's filters and the grouping. Every daemon knows these. */
void choices_add_filters(const struct choices *choices, const struct options *options,
			 struct query_list *query);
/* Adds what has the daemon send only the window of lines. */
void choices_add_layout(const struct choices *choices, struct query_list *query);
/* Adds NAME=ID,..., unless there are none. */
void query_add_ids(struct query_list *query, const char *name, const struct id_list *list);

/* What a row of `snapshot` is sorted by, or NAN. */
double sort_value(const struct sort_terms *sort, const struct cgperf_snapshot *snapshot,
		  const struct cgperf_row *row, bool own);
