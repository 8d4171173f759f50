/* SPDX-License-Identifier: MIT */
#include "why/culprits.h"

#include <errno.h>

#include "output/column.h"

/* Bounds the passes. Small culprits that meet deeper than this are all joined in the first. */
#define GROUP_DEPTH_MAX 16

void culprits_clear(struct culprits *culprits)
{
	for (size_t i = 0; i < culprits->count; i++)
		free(culprits->items[i].path);
	free(culprits->items);
	*culprits = (struct culprits){ 0 };
}

int culprits_add(struct culprits *culprits, const char *path, double ns)
{
	auto_free char *copy = strdup(path);

	if (!copy || !GROW(culprits->items, culprits->capacity, culprits->count + 1))
		return -ENOMEM;
	culprits->items[culprits->count++] = (struct culprit){ TAKE(copy), ns, 1 };
	return 0;
}

static bool ends_name(char c)
{
	return c == '/' || c == '\0';
}

/* Depth first, so that each subtree is one run. */
static int compare_paths(const void *left, const void *right)
{
	const char *a = ((const struct culprit *)left)->path;
	const char *b = ((const struct culprit *)right)->path;

	while (*a && *a == *b)
		a++, b++;
	return (ends_name(*b) - ends_name(*a)) ?: (unsigned char)*a - (unsigned char)*b;
}

static int compare_times(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return compare_values(a->ns, b->ns, false) ?: compare_paths(a, b);
}

/* The depth of the nearest common ancestor, and the length of its path. */
static unsigned common_depth(const char *a, const char *b, size_t *length)
{
	unsigned depth = 0;

	for (size_t i = 1; a[i - 1] && a[i - 1] == b[i - 1]; i++) {
		if (ends_name(a[i]) && ends_name(b[i])) {
			*length = i;
			depth++;
		}
	}
	return depth;
}

static void join_repeats(struct culprits *culprits)
{
	size_t kept = 0;

	for (size_t i = 0; i < culprits->count; i++) {
		struct culprit next = culprits->items[i];

		if (kept > 0 && streq(culprits->items[kept - 1].path, next.path)) {
			culprits->items[kept - 1].ns += next.ns;
			free(next.path);
		} else {
			culprits->items[kept++] = next;
		}
	}
	culprits->count = kept;
}

/* Joins those below `small_ns` that have an ancestor in common at `depth`. */
static void join_small(struct culprits *culprits, double small_ns, unsigned depth)
{
	struct culprit *group = NULL;
	size_t kept = 0, length = 0;

	for (size_t i = 0; i < culprits->count; i++) {
		struct culprit next = culprits->items[i];
		bool small = next.ns < small_ns;

		if (small && group && common_depth(group->path, next.path, &length) >= depth) {
			group->path[length] = '\0';
			group->ns += next.ns;
			group->members += next.members;
			free(next.path);
			continue;
		}
		if (small)
			group = &culprits->items[kept];
		culprits->items[kept++] = next;
	}
	culprits->count = kept;
}

void culprits_group(struct culprits *culprits)
{
	double all_ns = 0;

	if (culprits->count < 2)
		return;
	for (size_t i = 0; i < culprits->count; i++)
		all_ns += culprits->items[i].ns;
	qsort(culprits->items, culprits->count, sizeof(*culprits->items), compare_paths);
	join_repeats(culprits);
	for (unsigned depth = GROUP_DEPTH_MAX; depth > 0; depth--)
		join_small(culprits, CULPRIT_SHARE_MIN * all_ns, depth);
	qsort(culprits->items, culprits->count, sizeof(*culprits->items), compare_times);
}
