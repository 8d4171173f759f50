/* SPDX-License-Identifier: MIT */
/* From the JSON text of a reply to its typed form. */
#include "cgperf/reply.h"

#define LEAST_ALLOWANCE (1 << 20)

int reply_parse(const char *json, size_t length, bool hollow, size_t size, reply_reader reader,
		struct reply **reply, struct error *error)
{
	CLEANUP(reply_free) struct reply *made = calloc(1, size);
	auto_nodes struct nodes nodes;
	int r = nodes_parse(&nodes, json, length, hollow, error);

	if (r < 0)
		return r;
	if (!made)
		return error_no_memory(error);
	made->allowance = MIN(REPLY_GROWTH_MAX * (uint64_t)length + LEAST_ALLOWANCE, SIZE_MAX / 4);
	r = events_read(made, node_get(nodes.root, "events"), error);
	if (r >= 0)
		r = reader(made, nodes.root, error);
	if (made->failure == -EMSGSIZE)
		return error_set(error, -EMSGSIZE,
				 "a document has too many empty entries: reading it would pass the "
				 "limit of %d times its size",
				 REPLY_GROWTH_MAX);
	if (made->failure)
		return error_no_memory(error);
	if (r < 0)
		return r;
	made->json = TAKE(nodes.text);
	*reply = TAKE(made);
	return 0;
}
