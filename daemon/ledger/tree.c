/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "ledger/tree-private.h"

struct name_key {
	const struct node *parent;
	char name[];
};

static size_t key_length(const char *name)
{
	return sizeof(struct name_key) + strlen(name);
}

static struct name_key *key_new(const struct node *parent, const char *name)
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

static struct node *find_by_key(struct tree *tree, const struct name_key *key)
{
	struct node *node;

	HASH_FIND(by_name, tree->by_name, key, key_length(key->name), node);
	return node;
}

struct node *tree_child(struct tree *tree, const struct node *parent, const char *name)
{
	auto_free struct name_key *key = key_new(parent, name);

	if (!key) {
		tree->wants_scan = true;
		return NULL;
	}
	return find_by_key(tree, key);
}

struct node *tree_next(const struct node *top, const struct node *node)
{
	if (node->children)
		return node->children;
	while (node != top && !node->next)
		node = node->parent;
	return node == top ? NULL : node->next;
}

static void release_name(struct tree *tree, struct node *node)
{
	if (node->named)
		HASH_DELETE(by_name, tree->by_name, node);
	node->named = false;
}

/* Takes the name from whoever had it, and returns them. */
static struct node *claim_name(struct tree *tree, struct node *node)
{
	struct node *rival = find_by_key(tree, node->key);

	if (rival)
		release_name(tree, rival);
	HASH_ADD_KEYPTR(by_name, tree->by_name, node->key, key_length(node->name), node);
	node->named = node->by_name.tbl != NULL;
	tree->wants_scan |= !node->named;
	return rival;
}

static struct node *deepest_first(struct node *node)
{
	while (node->children)
		node = node->children;
	return node;
}

static void remove_subtree(struct tree *tree, struct node *top)
{
	for (struct node *node = deepest_first(top);;
	     node = node->next ? deepest_first(node->next) : node->parent) {
		if (!node->removed) {
			node->removed = true;
			node->removed_cut = tree->cut;
			release_name(tree, node);
			tracking_leave(tree, node);
		}
		if (node == top)
			return;
	}
}

void tree_remove(struct tree *tree, uint64_t id)
{
	struct node *node = tree_find(tree, id);

	if (node && node != tree->root && !node->removed)
		remove_subtree(tree, node);
}

static int rename_node(struct tree *tree, struct node *node, const char *name)
{
	auto_free struct name_key *key = key_new(node->parent, name);
	size_t longer = strlen(name) - strlen(node->name); /* modulo 2^64 */

	if (!key || tracking_rename(tree, node, name) < 0)
		return -ENOMEM;
	release_name(tree, node);
	free(node->key);
	node->key = TAKE(key);
	node->name = node->key->name;
	tree->name_bytes += longer;
	tree_for_each(below, node) {
		below->path_length += longer;
		tree->path_bytes += below->slot ? longer : 0;
	}
	return 0;
}

static int update_node(struct tree *tree, struct node *node, const char *name)
{
	node->seen_scan = tree->scans;
	if (node->removed || node == tree->root)
		return 0;
	if (!streq(node->name, name) && rename_node(tree, node, name) < 0)
		return -ENOMEM;
	/* Whoever had the name was renamed or removed; only the file system can say which. */
	if (!node->named && claim_name(tree, node) && !tree->scanning)
		tree->wants_scan = true;
	return 0;
}

static struct node *node_new(struct tree *tree, uint64_t id, struct node *parent, const char *name)
{
	auto_free struct node *node = calloc(1, sizeof(*node));
	auto_free struct name_key *key = key_new(parent, name);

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

static int insert_node(struct tree *tree, uint64_t id, struct node *parent, const char *name)
{
	struct node *node, *rival;

	if (tree->known >= tree->max_tracked + TREE_FOLDED_MAX || tree->name_bytes > TREE_PATHS_MAX)
		return -ENOSPC;
	node = node_new(tree, id, parent, name);
	if (!node)
		return -ENOMEM;
	if (tree->scanning || !tracking_admit(tree, node))
		tree->folds_changed = true;

	rival = find_by_key(tree, node->key);
	if (parent->removed || (rival && rival->id > id && !tree->scanning)) {
		remove_subtree(tree, node);
		return 0;
	}
	claim_name(tree, node);
	if (rival && !tree->scanning)
		remove_subtree(tree, rival);
	return 0;
}

int tree_add(struct tree *tree, uint64_t id, uint64_t parent_id, const char *name)
{
	struct node *node = tree_find(tree, id), *parent = tree_find(tree, parent_id);
	int r;

	if (!node && (!parent || parent->retired))
		return -ENOENT;
	r = node ? update_node(tree, node, name) : insert_node(tree, id, parent, name);
	if (r < 0) {
		tree->wants_scan = true;
		tree->lost++;
	}
	return r;
}

void tree_unlink(struct tree *tree, struct node *node)
{
	if (tree->observer.forget)
		tree->observer.forget(tree->observer.userdata, node);
	DL_DELETE(node->parent->children, node);
	node->userdata = NULL;
	node->retired = true;
}

void tree_free_node(struct tree *tree, struct node *node)
{
	release_name(tree, node);
	HASH_DELETE(by_id, tree->by_id, node);
	tree->known--;
	tree->name_bytes -= strlen(node->name);
	free(node->key);
	free(node);
}

void tree_scan_begin(struct tree *tree)
{
	tree->scans++;
	tree->scanning = true;
	tree->wants_scan = false;
}

void tree_scan_end(struct tree *tree, bool complete)
{
	tree->scanning = false;
	tree_for_each(node, tree->root)
		if (complete && node->seen_scan != tree->scans)
			tree_remove(tree, node->id);
	tracking_admit_waiting(tree);
}

void tree_request_scan(struct tree *tree)
{
	tree->wants_scan = true;
}

bool tree_wants_scan(const struct tree *tree)
{
	return tree->wants_scan;
}

void tree_observe(struct tree *tree, const struct tree_observer *observer)
{
	tree->observer = observer ? *observer : (struct tree_observer){ 0 };
	if (observer)
		return;
	tree_for_each(node, tree->root)
		node->userdata = NULL;
}

struct tree *tree_new(uint64_t root_id, size_t max_tracked)
{
	CLEANUP(tree_free) struct tree *tree = calloc(1, sizeof(*tree));

	if (!tree)
		return NULL;
	tree->max_tracked = max_tracked;
	tree->next_slot = SLOT_ROOT;
	tree->leaving_end = &tree->leaving;
	tree->cut = 1;
	tree->root = node_new(tree, root_id, NULL, "");
	return tree->root && tracking_admit(tree, tree->root) ? TAKE(tree) : NULL;
}

void tree_free(struct tree *tree)
{
	struct node *node, *next;

	if (!tree)
		return;
	HASH_ITER(by_id, tree->by_id, node, next)
		if (tree->observer.forget && node->parent && !node->retired)
			tree->observer.forget(tree->observer.userdata, node);
	HASH_ITER(by_id, tree->by_id, node, next)
		tree_free_node(tree, node);
	changes_free(tree->changes, tree->change_count);
	free(tree->free_slots);
	free(tree);
}

size_t tree_folded(const struct tree *tree)
{
	return tree->folded;
}

void tree_stats(const struct tree *tree, struct stats *stats)
{
	stats_gauge(stats, "cgroups", "tracked", tree->tracked, "Cgroups that have a row.");
	stats_gauge(stats, "cgroups", "folded", tree->folded,
		    "Cgroups past the limits, which are charged to an ancestor.");
	stats_counter(stats, "cgroups", "scans", tree->scans, "Walks of the whole cgroup tree.");
	stats_counter(stats, "cgroups", "lost", tree->lost,
		      "Times that there was no room even to note a cgroup.");
}
