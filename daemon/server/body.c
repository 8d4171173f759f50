/* SPDX-License-Identifier: MIT */
#include "server/body.h"

struct body *body_new(struct body_store *store, struct text *text, const char *key)
{
	size_t key_size = key ? strlen(key) + 1 : 0;
	struct body *body = text->failure ? NULL : calloc(1, sizeof(*body) + key_size);

	if (!body)
		return NULL;
	body->references = 1;
	body->store = store;
	body->length = text->length;
	body->cost_bytes = sizeof(*body) + key_size + text->capacity;
	body->data = TAKE(text->data);
	text_clear(text);
	store->bytes += body->cost_bytes;
	if (key) {
		memcpy(body->key, key, key_size);
		HASH_ADD_KEYPTR(hh, store->shared, body->key, key_size - 1, body);
		body->shared = body->hh.tbl != NULL;
	}
	return body;
}

void body_unref(struct body *body)
{
	if (!body || --body->references > 0)
		return;
	if (body->shared)
		HASH_DEL(body->store->shared, body);
	body->store->bytes -= body->cost_bytes;
	free(body->data);
	free(body);
}

struct body *body_find(struct body_store *store, const char *key)
{
	struct body *body;

	HASH_FIND_STR(store->shared, key, body);
	if (body)
		body->references++;
	return body;
}

void body_keep(struct body *body)
{
	if (!body->shared || body->kept)
		return;
	body->kept = true;
	body->references++;
}

void body_store_release(struct body_store *store)
{
	struct body *body, *next;

	HASH_ITER(hh, store->shared, body, next) {
		if (!body->kept)
			continue;
		body->kept = false;
		body_unref(body);
	}
}

void body_store_forget(struct body_store *store)
{
	body_store_release(store);
	for (struct body *body = store->shared; body; body = body->hh.next)
		body->shared = false;
	HASH_CLEAR(hh, store->shared);
}
