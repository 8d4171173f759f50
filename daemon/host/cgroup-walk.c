/* SPDX-License-Identifier: MIT */
/* Reaches cgroups one name at a time, since a path can be longer than PATH_MAX. */
#include <dirent.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>

#include "host/cgroup-root.h"

static struct {
	int (*open)(void *userdata, int directory, const char *name);
	void *userdata;
} deputy;

void cgroup_set_deputy(int (*open)(void *userdata, int directory, const char *name), void *userdata)
{
	deputy.open = open;
	deputy.userdata = userdata;
}

int cgroup_openat(int directory, const char *name, int flags)
{
	int fd = openat(directory, name, flags | O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	return errno == EACCES && deputy.open ? deputy.open(deputy.userdata, directory, name)
					      : -errno;
}

static int open_directory(int parent, const char *name)
{
	return cgroup_openat(parent, name, O_DIRECTORY);
}

/* Replaces `*fd`, with a negative errno if need be. */
static void descend(int *fd, const char *name)
{
	int next = open_directory(*fd, name);

	close(*fd);
	*fd = next;
}

int cgroup_open_node(const struct cgroup_root *root, const struct node *node)
{
	auto_free const char **names = calloc(node->depth + 1, sizeof(char *));
	auto_close int fd = open_directory(root->fd, ".");
	struct stat status;

	if (!names)
		return -ENOMEM;
	for (const struct node *above = node; above; above = above->parent)
		names[above->depth] = above->name;
	for (unsigned depth = 1; fd >= 0 && depth <= node->depth; depth++)
		descend(&fd, names[depth]);
	if (fd >= 0 && (fstat(fd, &status) < 0 || status.st_ino != node->id))
		return -ENOENT;
	return take_fd(&fd);
}

int cgroup_open_path(const struct cgroup_root *root, const char *path)
{
	auto_free char *copy = strdup(path);
	auto_close int fd = open_directory(root->fd, ".");
	char *rest = copy;
	const char *name;

	if (!copy)
		return -ENOMEM;
	while (fd >= 0 && (name = strsep(&rest, "/"))) {
		if (streq(name, ".") || streq(name, ".."))
			return -ENOENT;
		if (name[0])
			descend(&fd, name);
	}
	return fd == -ENOTDIR ? -ENOENT : take_fd(&fd);
}

/* A directory that has been seen, and is still to be visited. */
struct pending {
	uint64_t id, parent_id;
	unsigned depth;
	char *name;
};

struct walk {
	struct pending *stack;
	size_t count, capacity;
	int fd; /* the parent of the top of the stack, or below it */
	unsigned depth;
};

static void walk_release_at(struct walk *walk)
{
	while (walk->count > 0)
		free(walk->stack[--walk->count].name);
	free(walk->stack);
	close_at(&walk->fd);
}

static int push(struct walk *walk, const struct dirent64 *entry, uint64_t parent_id, unsigned depth)
{
	const char *name = (const char *)entry + offsetof(struct dirent64, d_name);
	char *copy;

	if (entry->d_type != DT_DIR || streq(name, ".") || streq(name, ".."))
		return 0;
	copy = GROW(walk->stack, walk->capacity, walk->count + 1) ? strdup(name) : NULL;
	if (!copy)
		return -ENOMEM;
	walk->stack[walk->count++] = (struct pending){ entry->d_ino, parent_id, depth, copy };
	return 0;
}

/* Not readdir(), whose entries end at NAME_MAX; a cgroup's name can be longer. */
static int push_children(struct walk *walk, int fd, uint64_t id, unsigned depth)
{
	_Alignas(struct dirent64) char buffer[16384];
	ssize_t size;

	while ((size = getdents64(fd, buffer, sizeof(buffer))) > 0)
		for (ssize_t at = 0; at < size; at += ((struct dirent64 *)(buffer + at))->d_reclen)
			if (push(walk, (struct dirent64 *)(buffer + at), id, depth + 1) < 0)
				return -ENOMEM;
	return size < 0 && errno != ENOENT ? -errno : 0;
}

/* Opens the directory unless it has become another cgroup. */
static int open_pending(struct walk *walk, const struct pending *next)
{
	auto_close int fd = -1;
	struct stat status;

	for (; walk->fd >= 0 && walk->depth >= next->depth; walk->depth--)
		descend(&walk->fd, "..");
	if (walk->fd < 0)
		return walk->fd;
	fd = open_directory(walk->fd, next->name);
	if (fd < 0)
		return fd;
	if (fstat(fd, &status) < 0)
		return -errno;
	return status.st_ino == next->id ? take_fd(&fd) : -ENOENT;
}

static bool is_leaf(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_nlink == 2;
}

static int step(struct walk *walk, cgroup_visitor visit, void *userdata)
{
	struct pending next = walk->stack[--walk->count];
	auto_free char *name = next.name;
	auto_close int fd = open_pending(walk, &next);
	size_t before = walk->count;
	int r;

	if (walk->fd < 0)
		return walk->fd;
	r = visit(userdata, fd, next.id, next.parent_id, name, next.depth);
	if (r < 0 || fd < 0 || is_leaf(fd))
		return MIN(r, 0);
	r = push_children(walk, fd, next.id, next.depth);
	if (walk->count > before) {
		close(walk->fd);
		walk->fd = take_fd(&fd);
		walk->depth = next.depth;
	}
	return r;
}

int cgroup_walk(int fd, cgroup_visitor visit, void *userdata)
{
	CLEANUP(walk_release) struct walk walk = { .fd = open_directory(fd, ".") };
	struct stat status;
	int r;

	if (walk.fd < 0)
		return walk.fd;
	if (fstat(walk.fd, &status) < 0)
		return -errno;
	r = push_children(&walk, walk.fd, status.st_ino, 0);
	while (r == 0 && walk.count > 0)
		r = step(&walk, visit, userdata);
	return r;
}

static int note_cgroup(void *userdata, int fd, uint64_t id, uint64_t parent_id, const char *name,
		       UNUSED unsigned depth)
{
	struct tree *tree = userdata;
	struct node *node;

	/* On -ENOENT it may only have been renamed, so it is noted all the same. */
	if (tree_add(tree, id, parent_id, name) < 0 || fd >= 0)
		return 0;
	if (fd != -EACCES && fd != -ENOENT)
		return fd;

	/* What is below it cannot be seen, which does not show that it is gone. */
	node = tree_find(tree, id);
	tree_for_each(below, node)
		if (below != node)
			tree_add(tree, below->id, below->parent->id, below->name);
	return 0;
}

int cgroup_scan(const struct cgroup_root *root, struct tree *tree)
{
	int r;

	tree_scan_begin(tree);
	r = cgroup_walk(root->fd, note_cgroup, tree);
	tree_scan_end(tree, r == 0);
	if (r < 0)
		tree_request_scan(tree);
	return r;
}
