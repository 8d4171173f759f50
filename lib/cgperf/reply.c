/* SPDX-License-Identifier: MIT */
#include "cgperf/reply.h"

#include <stdalign.h>

#define BLOCK_SIZE ((size_t)32 * 1024)

struct block {
	struct block *next;
	size_t size, used;
	alignas(uint64_t) char bytes[];
};

static struct block *add_block(struct reply *reply, size_t size)
{
	struct block *block = calloc(1, sizeof(*block) + size);

	if (!block)
		return NULL;
	block->next = reply->blocks;
	block->size = size;
	reply->blocks = block;
	return block;
}

void *reply_alloc(struct reply *reply, size_t count, size_t size)
{
	struct block *block = reply->blocks;
	size_t bytes = roundup(count * size, alignof(uint64_t));

	if (size && count > SIZE_MAX / 2 / size)
		block = NULL;
	else if (!block || block->size - block->used < bytes)
		block = add_block(reply, MAX(bytes, BLOCK_SIZE));
	if (!block) {
		reply->out_of_memory = true;
		return NULL;
	}
	block->used += bytes;
	return block->bytes + block->used - bytes;
}

const char *reply_copy_bytes(struct reply *reply, const char *text, size_t length)
{
	char *copy = reply_alloc(reply, length + 1, 1);

	return copy ? memcpy(copy, text, length) : "";
}

const char *reply_copy(struct reply *reply, const char *text)
{
	return text ? reply_copy_bytes(reply, text, strlen(text)) : "";
}

const char *reply_string(struct reply *reply, json_t *object, const char *key)
{
	return reply_copy(reply, json_string_value(json_object_get(object, key)));
}

struct strings reply_strings(struct reply *reply, json_t *array)
{
	struct strings strings = { reply_alloc(reply, json_array_size(array), sizeof(char *)), 0 };
	json_t *value;
	size_t i;

	json_array_foreach(array, i, value)
		if (strings.items && json_is_string(value))
			strings.items[strings.count++] =
				reply_copy(reply, json_string_value(value));
	return strings;
}

const char *strings_at(const struct strings *strings, size_t index)
{
	return index < strings->count ? strings->items[index] : NULL;
}

void reply_free(struct reply *reply)
{
	if (!reply)
		return;
	while (reply->blocks) {
		struct block *block = reply->blocks;

		reply->blocks = block->next;
		free(block);
	}
	free(reply);
}
