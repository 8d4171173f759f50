/* SPDX-License-Identifier: MIT */
#include "history/blame.h"

#include <errno.h>

DEFINE_CLEANUP(struct cgroup_path *, cgroup_path_unref)

static struct pair *insert(struct pair_table *waits, const struct pair *key)
{
	struct pair *pair = pair_insert(waits, key);

	if (pair)
		cgroup_path_ref(pair->waiter.path);
	if (pair && pair->holder.path)
		cgroup_path_ref(pair->holder.path);
	return pair;
}

int blame_add_wait(struct pair_table *waits, struct cgroup_path *waiter, uint64_t ns)
{
	struct pair key = pair_of_paths(waiter, HOLDER_OTHER, NULL);
	struct pair *other = pair_find(waits, &key) ?: insert(waits, &key);

	if (!other)
		return -ENOMEM;
	other->ns = count_add(other->ns, ns);
	return 0;
}

/* `text` is as the kernel has it. NULL if out of memory. */
static struct cgroup_path *find_path(struct path_table *table, const char *text)
{
	auto_free char *copy = strdup(text);
	struct cgroup_path *path = copy ? cgroup_path_get(table, NULL, "") : NULL;

	for (char *rest = copy, *name; path && (name = strsep(&rest, "/"));) {
		CLEANUP(cgroup_path_unref) struct cgroup_path *parent = *name ? path : NULL;

		if (parent)
			path = cgroup_path_get(table, parent, name);
	}
	return path;
}

int blame_apply(struct pair_table *waits, struct cgroup_path *waiter, struct cgroup_path *holder,
		const struct item *item)
{
	CLEANUP(cgroup_path_unref) struct cgroup_path *gone = NULL;
	struct pair other = pair_of_paths(waiter, HOLDER_OTHER, NULL), key, *pair;

	pair = pair_find(waits, &other);
	if (!pair || pair->ns < item->blame.ns)
		return -EBADMSG;
	if (item->change.name && !(gone = find_path(waiter->table, item->change.name)))
		return -ENOMEM;

	key = pair_of_paths(waiter, item->blame.kind, holder ?: gone);
	pair = pair_find(waits, &key);
	if (!pair && waits->count >= MERGED_PAIRS_MAX)
		return 0;
	if (!pair && !(pair = insert(waits, &key)))
		return -ENOMEM;
	pair->ns = count_add(pair->ns, item->blame.ns);
	pair_find(waits, &other)->ns -= item->blame.ns;
	return 0;
}
