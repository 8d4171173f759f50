/* SPDX-License-Identifier: MIT */
/* Shared by tree.c, which follows the cgroups, and the two files that it builds on. */
#pragma once

#include "ledger/tree.h"

struct name_key {
	const struct node *parent;
	char name[];
};

struct tree {
	struct node *root, *by_id, *by_name;
	size_t known, name_bytes;
	uint64_t lost;

	uint64_t scans;
	bool scanning, wants_scan;

	struct tree_observer observer;
	size_t max_tracked, tracked, path_bytes;
	size_t folded;
	bool folds_changed;
	uint32_t *free_slots, next_slot;
	size_t free_slot_count, free_slot_capacity;

	uint64_t cut;
	struct node *leaving, **leaving_end; /* removed or dropped, children first */
	struct node *retired;		     /* kept for one interval, to place late charges */

	struct change *changes;
	size_t change_count, change_capacity;
};

/* nodes.c */
struct name_key *name_key_new(const struct node *parent, const char *name);
struct node *node_new(struct tree *tree, uint64_t id, struct node *parent, const char *name);
struct node *node_by_key(struct tree *tree, const struct name_key *key);
void node_release_name(struct tree *tree, struct node *node);
void node_free(struct tree *tree, struct node *node);

/* Takes the name from whoever had it, and returns them. */
struct node *node_claim_name(struct tree *tree, struct node *node);

/* Takes a node without children out of the tree. It can still be found by id. */
void node_unlink(struct tree *tree, struct node *node);

/* tracking.c. The first gives a folded node a row, if the limits and the observer allow it. */
bool tracking_admit(struct tree *tree, struct node *node);
void tracking_admit_waiting(struct tree *tree);
int tracking_rename(struct tree *tree, const struct node *node, const char *name);
void tracking_leave(struct tree *tree, struct node *node);
