/* SPDX-License-Identifier: MIT */
/* Which cgroups have a row of their own, and the changes that tell the history so. */
#include <errno.h>

#include "ledger/tree-private.h"

static bool reserve_changes(struct tree *tree, size_t more)
{
	return GROW(tree->changes, tree->change_capacity, tree->change_count + more);
}

/* There must be room. Takes `name`. */
static void add_change(struct tree *tree, enum change_kind kind, const struct node *node,
		       char *name)
{
	tree->changes[tree->change_count++] = (struct change){
		.kind = kind,
		.slot = node->slot,
		.parent_slot = node->parent ? node->parent->slot : 0,
		.folded = node->folded,
		.id = node->id,
		.name = name,
	};
}

static bool within_limits(const struct tree *tree, const struct node *node)
{
	return tree->tracked < tree->max_tracked && node->parent->slot && !node->parent->dropping &&
	       node->path_length <= TREE_PATH_MAX &&
	       tree->path_bytes + node->path_length <= TREE_PATHS_MAX;
}

bool tracking_admit(struct tree *tree, struct node *node)
{
	auto_free char *name = NULL;

	if (node->parent && !within_limits(tree, node))
		return false;
	name = strdup(node->name);
	/* Every slot gets its room on the free list now, so that giving it back cannot fail. */
	if (!name || !reserve_changes(tree, 1) ||
	    !GROW(tree->free_slots, tree->free_slot_capacity, tree->next_slot + 1))
		return false;
	if (tree->observer.admit && !tree->observer.admit(tree->observer.userdata, node))
		return false;

	node->slot = tree->free_slot_count ? tree->free_slots[--tree->free_slot_count]
					   : tree->next_slot++;
	tree->tracked++;
	tree->folded--;
	tree->path_bytes += node->path_length;
	add_change(tree, CHANGE_ADDED, node, TAKE(name));
	return true;
}

int tree_shallowest_first(const void *a, const void *b)
{
	const struct node *x = *(struct node *const *)a, *y = *(struct node *const *)b;

	if (x->depth != y->depth)
		return x->depth < y->depth ? -1 : 1;
	return COMPARE(x->id, y->id);
}

void tracking_admit_waiting(struct tree *tree)
{
	auto_free struct node **waiting = NULL;
	size_t count = 0;

	if (tree->folded == 0 || tree->tracked >= tree->max_tracked)
		return;
	waiting = calloc(tree->folded, sizeof(struct node *));
	if (!waiting)
		return;
	tree_for_each(node, tree->root)
		if (!node->slot && !node->removed)
			waiting[count++] = node;
	qsort(waiting, count, sizeof(struct node *), tree_shallowest_first);
	for (size_t i = 0; i < count; i++)
		tree->folds_changed |= tracking_admit(tree, waiting[i]);
}

int tracking_rename(struct tree *tree, const struct node *node, const char *name)
{
	char *copy;

	if (!node->slot)
		return 0;
	copy = reserve_changes(tree, 1) ? strdup(name) : NULL;
	if (!copy)
		return -ENOMEM;
	add_change(tree, CHANGE_RENAMED, node, copy);
	return 0;
}

void tracking_leave(struct tree *tree, struct node *node)
{
	if (node->leaving)
		return;
	node->leaving = true;
	node->next_leaving = NULL;
	*tree->leaving_end = node;
	tree->leaving_end = &node->next_leaving;
}

void tree_drop(struct tree *tree, struct node *node)
{
	if (!node->slot || node == tree->root)
		return;
	node->dropping = true;
	tracking_leave(tree, node);
}

void tree_cut(struct tree *tree)
{
	tree->cut++;
}

void tree_hold(struct tree *tree, uint64_t id)
{
	struct node *node = tree_find(tree, id);

	if (node)
		node->held_cut = tree->cut;
}

static struct node *tracked_ancestor(const struct node *node)
{
	while (!node->slot)
		node = node->parent;
	return (struct node *)node;
}

uint32_t tree_slot(const struct node *node)
{
	return tracked_ancestor(node)->slot;
}

static void recount_folds(struct tree *tree)
{
	tree_for_each(node, tree->root) {
		node->folded = 0;
		if (!node->slot)
			tracked_ancestor(node)->folded++;
	}
	tree_for_each(node, tree->root) {
		if (node->folded != node->folded_told)
			add_change(tree, CHANGE_FOLDED, node, NULL);
		node->folded_told = node->folded;
	}
	tree->folds_changed = false;
}

static void untrack(struct tree *tree, struct node *node, enum change_kind why)
{
	add_change(tree, why, node, NULL);
	tree->free_slots[tree->free_slot_count++] = node->slot;
	tree->tracked--;
	tree->folded++;
	tree->path_bytes -= node->path_length;
	node->slot = 0;
	node->folded_told = 0;
}

static void retire(struct tree *tree, struct node *node)
{
	if (node->slot)
		untrack(tree, node, CHANGE_REMOVED);
	else
		tree->folds_changed = true;
	tree->folded--;
	node_unlink(tree, node);
	node->next_leaving = tree->retired;
	tree->retired = node;
}

static void drop(struct tree *tree, struct node *node)
{
	struct node *child;

	node->dropping = false;
	DL_FOREACH(node->children, child)
		if (child->slot)
			return;
	untrack(tree, node, CHANGE_DROPPED);
	tree->folds_changed = true;
}

static void handle_leaving(struct tree *tree)
{
	struct node *node, *next;

	for (node = TAKE(tree->retired); node; node = next) {
		next = node->next_leaving;
		node_free(tree, node);
	}
	tree->leaving_end = &tree->leaving;
	for (node = TAKE(tree->leaving); node; node = next) {
		next = node->next_leaving;
		node->leaving = false;
		if (!node->removed)
			drop(tree, node);
		else if (node->removed_cut < tree->cut && node->held_cut < tree->cut &&
			 !node->children)
			retire(tree, node);
		else
			tracking_leave(tree, node);
	}
}

int tree_hand_over(struct tree *tree, struct interval *interval)
{
	size_t most = tree->folds_changed ? tree->tracked : 0;

	for (const struct node *node = tree->leaving; node; node = node->next_leaving)
		most++;
	if (!reserve_changes(tree, most))
		return -ENOMEM;
	if (tree->folds_changed)
		recount_folds(tree);
	if (!interval->partial)
		handle_leaving(tree);

	interval->changes = TAKE(tree->changes);
	interval->change_count = tree->change_count;
	tree->change_count = tree->change_capacity = 0;

	/* Only now, so that no slot has two owners in one interval. */
	if (!interval->partial)
		tracking_admit_waiting(tree);
	return 0;
}
