/* SPDX-License-Identifier: MIT */
#include "engine/ring/names.h"

/* The kernel cuts a path off at this length, and says "//enomem" if it has no room for it. */
#define ANNOUNCED_PATH_MAX (PATH_MAX - sizeof(uint64_t) - 1)

static void note(struct names *names, uint64_t id, const char *path)
{
	char *copy;

	names->records++;
	if (path[0] != '/' || path[1] == '/' || strlen(path) >= ANNOUNCED_PATH_MAX)
		return;
	copy = GROW(names->heard, names->capacity, names->count + 1) ? strdup(path) : NULL;
	if (copy)
		names->heard[names->count++] = (struct name){ id, copy };
	else
		names->lost++;
}

void names_take(struct names *names, struct ring_cursor *cursor)
{
	struct ring_record record;
	const char *path;
	uint64_t number;

	while (ring_record_next(cursor, &record))
		if (ring_record_as_name(&record, &number, &path))
			note(names, number, path);
		else if (ring_record_as_loss(&record, &number))
			names->lost += number;
}

/* The part of the path that is below the root, from its slash on; NULL if there is none. */
static char *below_root(const struct names *names, char *path)
{
	const char *root = names->learnt_root ?: names->root->global_path;
	const char *rest = root ? skip_prefix(path, root) : NULL;

	return rest && rest[0] == '/' ? path + strlen(root) : NULL;
}

/* If some tail of the path leads from the root to this very cgroup, its head is the root's path. */
static void learn_root(struct names *names, const struct name *name)
{
	for (const char *tail = name->path; tail; tail = strchr(tail + 1, '/')) {
		auto_close int fd = cgroup_open_path(names->root, tail);

		if (cgroup_id_of(fd) == name->id) {
			free(names->learnt_root);
			names->learnt_root = strndup(name->path, (size_t)(tail - name->path));
			return;
		}
	}
}

/* A namespace hides the root's path, and on version 1 a rename can change it. */
static bool doubts_root(const struct names *names, const struct name *name)
{
	if (names->root->version == 1)
		return !below_root(names, name->path);
	return !names->root->global_path && !names->learnt_root;
}

/* Of the children that have had this name, the one that had it when cgroup `id` was made. */
static struct node *child_then(struct tree *tree, const struct node *parent, const char *name,
			       uint64_t id)
{
	struct node *found = tree_child(tree, parent, name), *child;

	if (found && found->id < id)
		return found;
	found = NULL;
	DL_FOREACH(parent->children, child)
		if (child->id < id && (!found || child->id > found->id) && streq(child->name, name))
			found = child;
	return found;
}

static struct node *descend(struct names *names, const struct node *parent, const char *name,
			    uint64_t id)
{
	if (names->root->version == 1 && !child_then(names->tree, parent, name, id))
		cgroup_watch_find_renames(names->watch, parent);
	return child_then(names->tree, parent, name, id);
}

static void enter(struct names *names, const struct name *heard)
{
	char *rest = below_root(names, heard->path);
	const struct node *parent = tree_root(names->tree);
	const char *name;

	if (!rest || tree_find(names->tree, heard->id))
		return;
	rest++;
	for (name = strsep(&rest, "/"); parent && rest; name = strsep(&rest, "/"))
		parent = descend(names, parent, name, heard->id);
	if (!parent || !name[0])
		return;
	/* On version 1 the one that has the name may have been renamed, and not removed. */
	if (names->root->version == 1 && tree_child(names->tree, parent, name))
		cgroup_watch_find_renames(names->watch, parent);
	if (tree_add(names->tree, heard->id, parent->id, name) == 0)
		cgroup_watch_expect(names->watch, heard->id);
}

static int oldest_first(const void *a, const void *b)
{
	const struct name *x = a, *y = b;

	return COMPARE(x->id, y->id);
}

void names_enter(struct names *names)
{
	if (names->count == 0)
		return;
	qsort(names->heard, names->count, sizeof(struct name), oldest_first);
	for (size_t i = 0; i < names->count; i++)
		if (doubts_root(names, &names->heard[i]))
			learn_root(names, &names->heard[i]);
	for (size_t i = 0; i < names->count; i++) {
		enter(names, &names->heard[i]);
		free(names->heard[i].path);
	}
	names->count = 0;
}

void names_release(struct names *names)
{
	free(names->heard);
	free(names->learnt_root);
}
