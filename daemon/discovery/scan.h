/* SPDX-License-Identifier: MIT */
/* Makes the tree match the file system by walking it, when something has asked for that. */
#pragma once

#include "host/cgroup-walk.h"
#include "ledger/tree.h"

/* Start from zeros and the first two. */
struct cgroup_scanner {
	const struct cgroup_root *root;
	struct tree *tree;
	/* Optional. Gets each cgroup before its children are listed; `fd` is as for a visitor. */
	void (*found)(void *userdata, int fd, struct node *node);
	void *userdata;

	uint64_t ended_ns, cost_ns; /* of the last scan */
};

/*
 * Scans the first time, and later if tree_wants_scan(), for at most a twentieth of the time. Only
 * the first scan can fail: a later one that does is logged, and made again.
 */
int cgroup_scan_if_due(struct cgroup_scanner *scanner, struct error *error);

/* A cgroup_visitor that adds what it is shown to the scanner's tree. */
int cgroup_scan_visit(void *scanner, int fd, uint64_t id, uint64_t parent_id, const char *name,
		      unsigned depth);

/* Opens a node's directory, however long its path. -ENOENT if that is another cgroup by now. */
int cgroup_open_node(const struct cgroup_root *root, const struct node *node);
