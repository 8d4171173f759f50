/* SPDX-License-Identifier: MIT */
/* The bytes of replies, shared among the clients that ask the same, and counted. */
#pragma once

#include "common/hash.h"
#include "encode/text.h"

struct body_store {
	size_t bytes;	     /* of all bodies */
	struct body *shared; /* by key, for as long as they live */
};

struct body {
	unsigned references;
	bool shared, kept; /* it is in the table; the store has a reference */
	struct body_store *store;
	char *data;
	size_t length, cost_bytes;
	UT_hash_handle hh;
	char key[];
};

/* Takes the text's bytes. With a key, the body can be found. NULL if out of memory. */
struct body *body_new(struct body_store *store, struct text *text, const char *key);
void body_unref(struct body *body);

/* A new reference, or NULL. */
struct body *body_find(struct body_store *store, const char *key);

/* Keeps a body that has a key for later clients, until body_store_release(). */
void body_keep(struct body *body);
void body_store_release(struct body_store *store);

/* The same, and bodies that are still being sent can no longer be found. */
void body_store_forget(struct body_store *store);
