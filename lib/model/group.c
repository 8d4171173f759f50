/* SPDX-License-Identifier: MIT */
#include "model/group.h"

#define GROUP_FREE_COST 300

/* systemd makes a scope for each container, and for each conmon. They would drown the services. */
static bool is_container_scope(const char *unit)
{
	const char *id = strrchr(unit, '-');

	return id && strspn(++id, "0123456789abcdef") == CONTAINER_ID_LENGTH &&
	       streq(id + CONTAINER_ID_LENGTH, ".scope");
}

/* NULL if out of memory. */
static char *values_of(const struct group_by *by, struct cgroup_path *path, size_t *size)
{
	const char *values[GROUP_LABELS_MAX];
	char *joined, *end;

	*size = 0;
	for (size_t i = 0; i < by->count; i++) {
		values[i] = cgroup_path_label(path, by->names[i]);
		if (!values[i])
			return NULL;
		if (streq(by->names[i], "unit") && is_container_scope(values[i]))
			values[i] = "";
		*size += strlen(values[i]) + 1;
	}
	end = joined = malloc(*size + 1);
	for (size_t i = 0; joined && i < by->count; i++)
		end = stpcpy(end, values[i]) + 1;
	return joined;
}

static struct row_group *group_new(const char *values, size_t size, size_t events)
{
	struct row_group *group = calloc(
		1, sizeof(*group) + events * (sizeof(struct amount) + sizeof(uint64_t)) + size);

	if (!group)
		return NULL;
	group->row.self = group->row.delta = group->amounts;
	group->row.total = (uint64_t *)(group->amounts + events);
	group->values = memcpy(group->row.total + events, values, size);
	group->values_size = size;
	return group;
}

struct row_group *group_get(struct row_group **table, const struct group_by *by,
			    struct cgroup_path *path, size_t events)
{
	size_t size;
	auto_free char *values = values_of(by, path, &size);
	auto_free struct row_group *fresh = NULL;
	struct row_group *known;

	if (!values)
		return NULL;
	HASH_FIND(hh, *table, values, size, known);
	if (known)
		return known;
	fresh = group_new(values, size, events);
	if (fresh)
		HASH_ADD_KEYPTR(hh, *table, fresh->values, size, fresh);
	return fresh && fresh->hh.tbl ? TAKE(fresh) : NULL;
}

const struct row_group *group_find_like(struct row_group *table, const struct row_group *other)
{
	struct row_group *group;

	HASH_FIND(hh, table, other->values, other->values_size, group);
	return group;
}

int group_add(struct row_group *group, const struct row *member, size_t events)
{
	if (!GROW(group->members, group->member_capacity, group->member_count + 1))
		return -ENOMEM;
	group->members[group->member_count++] = member;
	group->row.active |= member->time_ns > 0;
	for (size_t i = 0; i < events; i++)
		amount_add(&group->amounts[i], &member->self[i]);
	return 0;
}

int groups_release(struct row_group **table, int64_t *budget)
{
	struct row_group *group, *next;

	HASH_ITER(hh, *table, group, next) {
		if (!budget_spend(budget, GROUP_FREE_COST))
			return -EAGAIN;
		HASH_DELETE(hh, *table, group);
		free(group->members);
		free(group);
	}
	return 0;
}
