/* SPDX-License-Identifier: MIT */
#include "util/query-list.h"

#include <stdarg.h>

void query_list_clear(struct query_list *query)
{
	for (size_t i = 0; i < query->count; i++)
		free(query->items[i]);
	free(query->items);
	*query = (struct query_list){ 0 };
}

void query_list_add(struct query_list *query, const char *format, ...)
{
	va_list arguments;
	char *item;

	va_start(arguments, format);
	if (GROW(query->items, query->capacity, query->count + 2) &&
	    vasprintf(&item, format, arguments) >= 0) {
		query->items[query->count++] = item;
		query->items[query->count] = NULL;
	} else {
		query->out_of_memory = true;
	}
	va_end(arguments);
}

void query_list_copy(struct query_list *query, const struct query_list *from, const char *prefix)
{
	query->out_of_memory |= from->out_of_memory;
	for (size_t i = 0; i < from->count; i++)
		if (skip_prefix(from->items[i], prefix))
			query_list_add(query, "%s", from->items[i]);
}

int query_list_get_snapshot(const struct query_list *query, struct cgperf_client *client,
			    struct cgperf_snapshot **snapshot, struct error *error)
{
	if (query->out_of_memory)
		return error_no_memory(error);
	return cgperf_get_snapshot(client, query_list_items(query), snapshot, error);
}

int query_list_get_waits(const struct query_list *query, struct cgperf_client *client,
			 struct cgperf_waits **waits, struct error *error)
{
	if (query->out_of_memory)
		return error_no_memory(error);
	return cgperf_get_waits(client, query_list_items(query), waits, error);
}

int query_list_get_processes(const struct query_list *query, struct cgperf_client *client,
			     struct cgperf_processes **processes, struct error *error)
{
	if (query->out_of_memory)
		return error_no_memory(error);
	return cgperf_get_processes(client, query_list_items(query), processes, error);
}
