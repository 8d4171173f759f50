/* SPDX-License-Identifier: MIT */
/* The bytes of replies, shared among the clients that ask the same, and counted. */
#pragma once

#include "core/hash.h"
#include "encode/text.h"

struct body_store {
	size_t bytes;	     /* of all bodies, cached or not */
	struct body *cached; /* by key */
};

struct body {
	unsigned references;
	struct body_store *store;
	char *data;
	size_t length, cost_bytes;
	UT_hash_handle hh;
	char key[];
};

/* Takes the text's bytes. With a key, the body is also cached. NULL if out of memory. */
struct body *body_new(struct body_store *store, struct text *text, const char *key);
void body_unref(struct body *body);
DEFINE_CLEANUP(struct body *, body_unref)

/* A new reference, or NULL. */
struct body *body_find(struct body_store *store, const char *key);

/* Empties the cache. Bodies that are being sent live on. */
void body_store_flush(struct body_store *store);
