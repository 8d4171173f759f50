/* SPDX-License-Identifier: MIT */
/* Shared by tree.c, which knows the cgroups, and tracking.c, which gives them rows. */
#pragma once

#include "ledger/tree.h"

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

/* Takes a node without children out of the tree. It can still be found by id. */
void tree_unlink(struct tree *tree, struct node *node);
void tree_free_node(struct tree *tree, struct node *node);

/* Gives a folded node a row, if the limits and the observer allow it. */
bool tracking_admit(struct tree *tree, struct node *node);
void tracking_admit_waiting(struct tree *tree);
int tracking_rename(struct tree *tree, const struct node *node, const char *name);
void tracking_leave(struct tree *tree, struct node *node);
