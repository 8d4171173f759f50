/* SPDX-License-Identifier: MIT */
/* libcgperf's reader of JSON, held against jansson. */
#pragma once

#include <jansson.h>

#include "cgperf/nodes.h"

/* NULL for a real that no double can hold. As in jansson, the last of two equal keys wins. */
static json_t *node_to_json(const struct node *node)
{
	json_t *list = node->type == NODE_ARRAY ? json_array() : json_object();
	size_t count = 0;
	int failed = 0;
	double real;

	for_each_item(item, node) {
		failed |= json_array_append_new(list, node_to_json(item));
		count++;
	}
	for_each_member(member, node) {
		auto_free char *key = strndup(member->key, member->key_length);

		failed |= json_object_set_new(list, key, node_to_json(member));
		count++;
	}
	if (node->type >= NODE_ARRAY && !failed && count == node->count)
		return list;
	json_decref(list);
	switch (node->type) {
	case NODE_NULL:
		return json_null();
	case NODE_FALSE:
	case NODE_TRUE:
		return json_boolean(node->type == NODE_TRUE);
	case NODE_INTEGER:
		return json_integer(node->integer);
	case NODE_REAL:
		return node_to_double(node, &real) ? json_real(real) : NULL;
	case NODE_STRING:
		return json_stringn(node->text, node->size);
	default:
		return NULL;
	}
}

/* Whether both refuse the text, or both read the same from it. `*taken` tells which. */
static bool agrees_with_jansson(const char *text, size_t length, bool *taken)
{
	size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	json_auto_t *ours = NULL, *theirs = NULL;
	auto_nodes struct nodes nodes, hollow;
	struct error error = { "" };

	*taken = nodes_parse(&nodes, text, length, false, &error) == 0;
	if (*taken != (nodes_parse(&hollow, text, length, true, NULL) == 0))
		return false;
	/* jansson overlooks a NUL after a number, and has a higher limit on depth. */
	if (!memchr(text, '\0', length) && !strstr(error.text, "too deep"))
		theirs = json_loadb(text + mark, length - mark, 0, NULL);
	ours = *taken ? node_to_json(nodes.root) : NULL;
	return ours ? json_equal(ours, theirs) : !json_is_object(theirs);
}
