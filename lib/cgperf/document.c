/* SPDX-License-Identifier: MIT */
#include "cgperf/document.h"

#include <stdalign.h>

#define BLOCK_SIZE ((size_t)32 * 1024)

struct block {
	struct block *next;
	size_t size, used;
	alignas(uint64_t) char bytes[];
};

static struct block *add_block(struct document *document, size_t size)
{
	struct block *block = calloc(1, sizeof(*block) + size);

	if (!block)
		return NULL;
	block->next = document->blocks;
	block->size = size;
	document->blocks = block;
	return block;
}

void *document_alloc(struct document *document, size_t count, size_t size)
{
	struct block *block = document->blocks;
	size_t bytes = roundup(count * size, alignof(uint64_t));

	if (size && count > SIZE_MAX / 2 / size)
		block = NULL;
	else if (!block || block->size - block->used < bytes)
		block = add_block(document, MAX(bytes, BLOCK_SIZE));
	if (!block) {
		document->out_of_memory = true;
		return NULL;
	}
	block->used += bytes;
	return block->bytes + block->used - bytes;
}

static const char *copy_bytes(struct document *document, const char *text, size_t length)
{
	char *copy = document_alloc(document, length + 1, 1);

	return copy ? memcpy(copy, text, length) : "";
}

const char *document_copy(struct document *document, const char *text)
{
	return text ? copy_bytes(document, text, strlen(text)) : "";
}

const char *document_string(struct document *document, json_t *object, const char *key)
{
	return document_copy(document, json_string_value(json_object_get(object, key)));
}

struct strings document_strings(struct document *document, json_t *array)
{
	struct strings strings = { document_alloc(document, json_array_size(array), sizeof(char *)),
				   0 };
	json_t *value;
	size_t i;

	json_array_foreach(array, i, value)
		if (strings.items && json_is_string(value))
			strings.items[strings.count++] =
				document_copy(document, json_string_value(value));
	return strings;
}

const char *strings_at(const struct strings *strings, size_t index)
{
	return index < strings->count ? strings->items[index] : NULL;
}

void document_free(struct document *document)
{
	if (!document)
		return;
	while (document->blocks) {
		struct block *block = document->blocks;

		document->blocks = block->next;
		free(block);
	}
	free(document);
}

int document_parse(const char *json, size_t length, size_t size, document_reader reader,
		   struct document **document, struct error *error)
{
	CLEANUP(document_free) struct document *made = calloc(1, size);
	json_auto_t *root = NULL;
	int r;

	if (!made)
		return error_no_memory(error);
	r = object_load(json, length, &root, error);
	if (r < 0)
		return r;
	made->json = copy_bytes(made, json, length);
	r = events_read(made, json_object_get(root, "events"), error);
	if (r >= 0)
		r = reader(made, root, error);
	if (made->out_of_memory)
		return error_no_memory(error);
	if (r < 0)
		return r;
	*document = TAKE(made);
	return 0;
}
