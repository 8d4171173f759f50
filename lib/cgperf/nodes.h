/* SPDX-License-Identifier: MIT */
/*
 * A JSON object, read into one array of nodes in the order of its text. A snapshot has half a
 * million values, and a general library spends most of its time on allocating and hashing each.
 */
#pragma once

#include "common/error.h"

#define NODES_DEPTH_MAX 64

enum node_type {
	NODE_NULL,
	NODE_FALSE,
	NODE_TRUE,
	NODE_INTEGER,
	NODE_REAL,
	NODE_STRING,
	NODE_ARRAY,
	NODE_OBJECT,
};

/* The items of an array, and the members of an object, follow it. No text is terminated. */
struct node {
	const char *key; /* of a member */
	union {
		const char *text; /* of a string, unescaped; of a real, as it was written */
		int64_t integer;
		size_t count; /* of items or members */
	};
	uint32_t size; /* the bytes of `text`, or the nodes of an array or object with its own */
	uint32_t key_length : 29, type : 3;
};

struct nodes {
	struct node *root;
	char *text; /* a terminated copy, which the caller may take once it is done with the nodes
		     */
	char *unescaped;
};

/*
 * Takes RFC 8259, but for integers beyond 64 bits with a sign, and "\u0000". With `hollow`, objects
 * in arrays are checked and then left out. Clear the nodes even if this fails.
 */
int nodes_parse(struct nodes *nodes, const char *json, size_t length, bool hollow,
		struct error *error);
void nodes_clear(struct nodes *nodes);
#define auto_nodes __attribute__((cleanup(nodes_clear)))

/* Each of these takes NULL for a value that is missing. */

static inline bool node_is(const struct node *node, enum node_type type)
{
	return node && node->type == type;
}

/* How many items or members it has, or 0 if it is not of that type. */
static inline size_t node_count(const struct node *node, enum node_type type)
{
	return node_is(node, type) ? node->count : 0;
}

static inline const struct node *node_after(const struct node *node)
{
	return node + (node->type >= NODE_ARRAY ? node->size : 1);
}

#define for_each_child(child, parent, type)                                          \
	for (const struct node *child = node_is(parent, type) ? (parent) + 1 : NULL, \
			       *child##_end = child ? node_after(parent) : NULL;     \
	     child != child##_end; child = node_after(child))
#define for_each_item(item, array) for_each_child(item, array, NODE_ARRAY)
#define for_each_member(member, object) for_each_child(member, object, NODE_OBJECT)

/* A call would cost more than the comparison, and the usual key is covered by two words. */
static inline bool node_has_key(const struct node *member, const char *key, size_t length)
{
	if (member->key_length != length)
		return false;
	if (length < 8 || length > 16)
		return memcmp(member->key, key, length) == 0;
	return memcmp(member->key, key, 8) == 0 &&
	       memcmp(member->key + length - 8, key + length - 8, 8) == 0;
}

/* The last member with that key, or NULL. */
static inline const struct node *node_get(const struct node *object, const char *key)
{
	const struct node *found = NULL;
	size_t length = strlen(key);

	for_each_member(member, object)
		if (node_has_key(member, key, length))
			found = member;
	return found;
}

static inline bool node_is_text(const struct node *node, const char *text)
{
	return node_is(node, NODE_STRING) && node->size == strlen(text) &&
	       memcmp(node->text, text, node->size) == 0;
}

/* Counts stop at 2^63 - 1. A cgroup's id may not, and is a string. */
bool node_to_u64(const struct node *node, uint64_t *number);
/* Any number that a double can hold. */
bool node_to_double(const struct node *node, double *number);

/* A member's number, or else 0 and `fallback`. */
uint64_t object_u64(const struct node *object, const char *key);
double object_double(const struct node *object, const char *key, double fallback);
