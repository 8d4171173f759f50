/* SPDX-License-Identifier: MIT */
/* Each takes both references, and returns the first. A NULL stands for a failed allocation. */
#pragma once

#include <jansson.h>

static inline json_t *document_with(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) == 0)
		return object;
	json_decref(object);
	return NULL;
}

static inline json_t *document_append(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value) == 0)
		return array;
	json_decref(array);
	return NULL;
}
