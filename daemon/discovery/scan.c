/* SPDX-License-Identifier: MIT */
#include "discovery/scan.h"

#include "base/log.h"

/* After a scan, the next waits this many times as long as that one took. */
#define REST_FACTOR 20

int cgroup_scan_visit(void *userdata, int fd, uint64_t id, uint64_t parent_id, const char *name,
		      UNUSED unsigned depth)
{
	const struct cgroup_scanner *scanner = userdata;
	struct tree *tree = scanner->tree;
	/* On -ENOENT it may only have been renamed, so it is added all the same. */
	struct node *node = tree_add(tree, id, parent_id, name) < 0 ? NULL : tree_find(tree, id);

	/* If it was taken for removed in error, it can come back once it has left the tree. */
	if (!node || node->removed) {
		tree_request_scan(tree);
		return 0;
	}
	if (scanner->found)
		scanner->found(scanner->userdata, fd, node);
	if (fd >= 0)
		return 0;
	if (fd != -ENOENT && fd != -EACCES)
		tree_request_scan(tree);
	/* What is below it cannot be seen, which does not show that it is gone. */
	tree_for_each(below, node)
		if (below != node)
			tree_add(tree, below->id, below->parent->id, below->name);
	return 0;
}

static int scan(struct cgroup_scanner *scanner)
{
	uint64_t start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
	int r;

	tree_scan_begin(scanner->tree);
	if (scanner->found)
		scanner->found(scanner->userdata, scanner->root->fd, tree_root(scanner->tree));
	r = cgroup_walk(scanner->root, scanner->root->fd, cgroup_scan_visit, scanner);
	tree_scan_end(scanner->tree, r == 0);
	scanner->cost_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	scanner->ended_ns = now_ns(CLOCK_MONOTONIC);
	return r;
}

int cgroup_scan_if_due(struct cgroup_scanner *scanner, struct error *error)
{
	bool first = scanner->ended_ns == 0;
	bool rested = now_ns(CLOCK_MONOTONIC) - scanner->ended_ns >= REST_FACTOR * scanner->cost_ns;
	int r = first || (rested && tree_wants_scan(scanner->tree)) ? scan(scanner) : 0;

	if (r == 0)
		return 0;
	if (first)
		return error_set(error, r, "cannot list %s: %s", scanner->root->path, strerror(-r));
	log_warning("cannot list %s: %s", scanner->root->path, strerror(-r));
	tree_request_scan(scanner->tree);
	return 0;
}

int cgroup_open_node(const struct cgroup_root *root, const struct node *node)
{
	auto_free const char **names = calloc(node->depth + 1, sizeof(char *));
	auto_close int fd = cgroup_open_path(root, "/");

	if (!names)
		return -ENOMEM;
	for (const struct node *above = node; above; above = above->parent)
		names[above->depth] = above->name;
	for (unsigned depth = 1; fd >= 0 && depth <= node->depth; depth++)
		cgroup_descend(root, &fd, names[depth]);
	return fd < 0 || cgroup_id_of(fd) == node->id ? take_fd(&fd) : -ENOENT;
}
