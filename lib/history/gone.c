/* SPDX-License-Identifier: MIT */
#include "history/gone.h"

struct gone_cgroup {
	uint64_t id, clock_ns;
	struct cgroup_path *path;
	UT_hash_handle hh;
};

void gone_add(struct gone_cgroup **table, uint64_t id, struct cgroup_path *path, uint64_t clock_ns)
{
	auto_free struct gone_cgroup *gone = malloc(sizeof(*gone));

	if (!gone)
		return;
	*gone = (struct gone_cgroup){ .id = id, .clock_ns = clock_ns };
	HASH_ADD(hh, *table, id, sizeof(id), gone);
	if (gone->hh.tbl)
		TAKE(gone)->path = cgroup_path_ref(path);
}

const struct cgroup_path *gone_find(struct gone_cgroup *table, uint64_t id)
{
	struct gone_cgroup *gone;

	HASH_FIND(hh, table, &id, sizeof(id), gone);
	return gone ? gone->path : NULL;
}

void gone_expire(struct gone_cgroup **table, uint64_t before_ns)
{
	struct gone_cgroup *gone, *next;

	HASH_ITER(hh, *table, gone, next) {
		if (gone->clock_ns >= before_ns && HASH_COUNT(*table) <= GONE_CGROUPS_MAX)
			return;
		HASH_DELETE(hh, *table, gone);
		cgroup_path_unref(gone->path);
		free(gone);
	}
}
