/* SPDX-License-Identifier: MIT */
/* A query that the client makes up itself. A lack of memory is reported when it is sent. */
#pragma once

#include "util/handles.h"

#define QUERY_LIST_MAX 8

struct query_list {
	char *items[QUERY_LIST_MAX + 1];
	size_t count;
	bool out_of_memory;
};

void query_list_clear(struct query_list *query);
#define auto_query_list __attribute__((cleanup(query_list_clear)))

/* Adds one NAME=VALUE. */
void query_list_add(struct query_list *query, const char *format, ...) PRINTF(2, 3);

int query_list_get_snapshot(const struct query_list *query, struct cgperf_client *client,
			    struct cgperf_snapshot **snapshot, struct error *error);
int query_list_get_waits(const struct query_list *query, struct cgperf_client *client,
			 struct cgperf_waits **waits, struct error *error);
