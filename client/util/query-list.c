/* SPDX-License-Identifier: MIT */
#include "util/query-list.h"

#include <assert.h>
#include <stdarg.h>

void query_list_clear(struct query_list *query)
{
	for (size_t i = 0; i < query->count; i++)
		free(query->items[i]);
	*query = (struct query_list){ 0 };
}

void query_list_add(struct query_list *query, const char *format, ...)
{
	va_list arguments;
	char *item;

	assert(query->count < QUERY_LIST_MAX);
	va_start(arguments, format);
	if (vasprintf(&item, format, arguments) < 0)
		query->out_of_memory = true;
	else
		query->items[query->count++] = item;
	va_end(arguments);
}

int query_list_get_snapshot(const struct query_list *query, struct cgperf_client *client,
			    struct cgperf_snapshot **snapshot, struct error *error)
{
	if (query->out_of_memory)
		return error_no_memory(error);
	return cgperf_get_snapshot(client, (const char *const *)query->items, snapshot, error);
}

int query_list_get_waits(const struct query_list *query, struct cgperf_client *client,
			 struct cgperf_waits **waits, struct error *error)
{
	if (query->out_of_memory)
		return error_no_memory(error);
	return cgperf_get_waits(client, (const char *const *)query->items, waits, error);
}
