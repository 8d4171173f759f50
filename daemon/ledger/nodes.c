/* SPDX-License-Identifier: MIT */
/* A tree's nodes: making and freeing them, and finding them by id and by name. */
#include "ledger/tree-private.h"

static size_t key_length(const char *name)
{
	return sizeof(struct name_key) + strlen(name);
}

struct name_key *name_key_new(const struct node *parent, const char *name)
{
	struct name_key *key = malloc(key_length(name) + 1);

	if (!key)
		return NULL;
	key->parent = parent;
	memcpy(key->name, name, strlen(name) + 1);
	return key;
}

struct node *tree_root(struct tree *tree)
{
	return tree->root;
}

struct node *tree_find(struct tree *tree, uint64_t id)
{
	struct node *node;

	HASH_FIND(by_id, tree->by_id, &id, sizeof(id), node);
	return node;
}

/* The start of its chain, and at a second call the next in that. */
void tree_prefetch(struct tree *tree, uint64_t id, bool again)
{
	const UT_hash_table *table = tree->by_id->by_id.tbl;
	const UT_hash_handle *head;
	unsigned hash, bucket;

	HASH_VALUE(&id, sizeof(id), hash);
	HASH_TO_BKT(hash, table->num_buckets, bucket);
	head = table->buckets[bucket].hh_head;
	if (again && head && head->hashv != hash)
		head = head->hh_next;
	if (head) {
		__builtin_prefetch(head);
		__builtin_prefetch(head + 1); /* the id and the slot */
	}
}

struct node *node_by_key(struct tree *tree, const struct name_key *key)
{
	struct node *node;

	HASH_FIND(by_name, tree->by_name, key, key_length(key->name), node);
	return node;
}

struct node *tree_child(struct tree *tree, const struct node *parent, const char *name)
{
	auto_free struct name_key *key = name_key_new(parent, name);

	if (!key) {
		tree->wants_scan = true;
		return NULL;
	}
	return node_by_key(tree, key);
}

struct node *tree_next(const struct node *top, const struct node *node)
{
	if (node->children)
		return node->children;
	while (node != top && !node->next)
		node = node->parent;
	return node == top ? NULL : node->next;
}

void node_release_name(struct tree *tree, struct node *node)
{
	if (node->named)
		HASH_DELETE(by_name, tree->by_name, node);
	node->named = false;
}

struct node *node_claim_name(struct tree *tree, struct node *node)
{
	struct node *rival = node_by_key(tree, node->key);

	if (rival)
		node_release_name(tree, rival);
	HASH_ADD_KEYPTR(by_name, tree->by_name, node->key, key_length(node->name), node);
	node->named = node->by_name.tbl != NULL;
	tree->wants_scan |= !node->named;
	return rival;
}

struct node *node_new(struct tree *tree, uint64_t id, struct node *parent, const char *name)
{
	auto_free struct node *node = calloc(1, sizeof(*node));
	auto_free struct name_key *key = name_key_new(parent, name);

	if (!node || !key)
		return NULL;
	node->id = id;
	HASH_ADD(by_id, tree->by_id, id, sizeof(id), node);
	if (!node->by_id.tbl)
		return NULL;
	node->key = TAKE(key);
	node->name = node->key->name;
	node->seen_scan = tree->scans;
	if (parent) {
		node->parent = parent;
		node->depth = parent->depth + 1;
		node->path_length = parent->path_length + 1 + strlen(name);
		DL_APPEND(parent->children, node);
	}
	tree->known++;
	tree->name_bytes += strlen(name);
	tree->folded++;
	return TAKE(node);
}

void node_unlink(struct tree *tree, struct node *node)
{
	if (tree->observer.forget)
		tree->observer.forget(tree->observer.userdata, node);
	DL_DELETE(node->parent->children, node);
	node->userdata = NULL;
	node->retired = true;
}

void node_free(struct tree *tree, struct node *node)
{
	node_release_name(tree, node);
	HASH_DELETE(by_id, tree->by_id, node);
	tree->known--;
	tree->name_bytes -= strlen(node->name);
	free(node->key);
	free(node);
}
