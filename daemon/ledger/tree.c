/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "ledger/tree-private.h"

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
			node_release_name(tree, node);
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
	auto_free struct name_key *key = name_key_new(node->parent, name);
	size_t longer = strlen(name) - strlen(node->name); /* modulo 2^64 */

	if (!key || tracking_rename(tree, node, name) < 0)
		return -ENOMEM;
	node_release_name(tree, node);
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
	if (!node->named && node_claim_name(tree, node) && !tree->scanning)
		tree->wants_scan = true;
	return 0;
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

	rival = node_by_key(tree, node->key);
	if (parent->removed || (rival && rival->id > id && !tree->scanning)) {
		remove_subtree(tree, node);
		return 0;
	}
	node_claim_name(tree, node);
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
		node_free(tree, node);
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
