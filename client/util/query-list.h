/* SPDX-License-Identifier: MIT */
/* The parameters of a request. A lack of memory is remembered, and reported when it is sent. */
#pragma once

#include "util/handles.h"

struct query_list {
	char **items; /* NULL, or a list that ends with NULL */
	size_t count, capacity;
	bool out_of_memory;
};

void query_list_clear(struct query_list *query);
#define auto_query_list __attribute__((cleanup(query_list_clear)))

/* Adds one NAME=VALUE. */
void query_list_add(struct query_list *query, const char *format, ...) PRINTF(2, 3);
/* Adds those of `from` that start with `prefix`. */
void query_list_copy(struct query_list *query, const struct query_list *from, const char *prefix);

static inline const char *const *query_list_items(const struct query_list *query)
{
	return (const char *const *)query->items;
}

int query_list_get_snapshot(const struct query_list *query, struct cgperf_client *client,
			    struct cgperf_snapshot **snapshot, struct error *error);
int query_list_get_waits(const struct query_list *query, struct cgperf_client *client,
			 struct cgperf_waits **waits, struct error *error);
int query_list_get_processes(const struct query_list *query, struct cgperf_client *client,
			     struct cgperf_processes **processes, struct error *error);
