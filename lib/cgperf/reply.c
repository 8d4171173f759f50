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
	struct block *block = size <= reply->allowance ? calloc(1, sizeof(*block) + size) : NULL;

	if (!block) {
		reply->failure = size <= reply->allowance ? -ENOMEM : -EMSGSIZE;
		return NULL;
	}
	block->next = reply->blocks;
	block->size = size;
	reply->blocks = block;
	reply->allowance -= size;
	return block;
}

void *reply_alloc(struct reply *reply, size_t count, size_t size)
{
	struct block *block = reply->blocks;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		bytes = SIZE_MAX / 2;
	bytes = roundup(bytes, alignof(uint64_t));
	if (!block || block->size - block->used < bytes)
		block = add_block(reply, MAX(bytes, BLOCK_SIZE));
	if (!block)
		return NULL;
	block->used += bytes;
	return block->bytes + block->used - bytes;
}

const char *reply_copy(struct reply *reply, const char *text, size_t length)
{
	char *copy = reply_alloc(reply, length + 1, 1);

	return copy ? memcpy(copy, text, length) : "";
}

const char *reply_text(struct reply *reply, const struct node *node)
{
	return node_is(node, NODE_STRING) ? reply_copy(reply, node->text, node->size) : "";
}

const char *reply_key(struct reply *reply, const struct node *member)
{
	return reply_copy(reply, member->key, member->key_length);
}

const char *reply_string(struct reply *reply, const struct node *object, const char *key)
{
	return reply_text(reply, node_get(object, key));
}

struct strings reply_strings(struct reply *reply, const struct node *array)
{
	size_t count = node_count(array, NODE_ARRAY);
	struct strings strings = { reply_alloc(reply, count, sizeof(char *)), 0 };

	for_each_item(item, array)
		if (strings.items && node_is(item, NODE_STRING))
			strings.items[strings.count++] = reply_text(reply, item);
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
	free(reply->json);
	free(reply);
}
