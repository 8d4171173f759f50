/* SPDX-License-Identifier: MIT */
#include "host/cgroup-walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>

int cgroup_openat(const struct cgroup_root *root, int directory, const char *name, int flags)
{
	int fd = openat(directory, name, flags | O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0 && errno == EACCES && root->fallback.open)
		return root->fallback.open(root->fallback.userdata, directory, name);
	return fd < 0 ? -errno : fd;
}

void cgroup_descend(const struct cgroup_root *root, int *fd, const char *name)
{
	int next = cgroup_openat(root, *fd, name, O_DIRECTORY);

	close(*fd);
	*fd = next;
}

uint64_t cgroup_id_of(int fd)
{
	struct stat status;

	return fd >= 0 && fstat(fd, &status) == 0 ? status.st_ino : 0;
}

int cgroup_open_path(const struct cgroup_root *root, const char *path)
{
	auto_free char *copy = strdup(path);
	auto_close int fd = cgroup_openat(root, root->fd, ".", O_DIRECTORY);
	char *rest = copy;
	const char *name;

	if (!copy)
		return -ENOMEM;
	while (fd >= 0 && (name = strsep(&rest, "/"))) {
		if (streq(name, ".") || streq(name, ".."))
			return -ENOENT;
		if (name[0])
			cgroup_descend(root, &fd, name);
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
	const struct cgroup_root *root;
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

	for (; walk->fd >= 0 && walk->depth >= next->depth; walk->depth--)
		cgroup_descend(walk->root, &walk->fd, "..");
	if (walk->fd < 0)
		return walk->fd;
	fd = cgroup_openat(walk->root, walk->fd, next->name, O_DIRECTORY);
	return fd < 0 || cgroup_id_of(fd) == next->id ? take_fd(&fd) : -ENOENT;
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

int cgroup_walk(const struct cgroup_root *root, int fd, cgroup_visitor visit, void *userdata)
{
	CLEANUP(walk_release) struct walk walk = { .root = root };
	int r;

	walk.fd = cgroup_openat(root, fd, ".", O_DIRECTORY);
	if (walk.fd < 0)
		return walk.fd;
	r = push_children(&walk, walk.fd, cgroup_id_of(walk.fd), 0);
	while (r == 0 && walk.count > 0)
		r = step(&walk, visit, userdata);
	return r;
}
