/* SPDX-License-Identifier: MIT */
/* From a name that cgperfctl prints to the path of its cgroup, and back. */
#pragma once

#include "util/handles.h"

/* Add the rows, then finish it, then ask. A lack of memory is reported when it is finished. */
struct name_index {
	struct indexed_cgroup *items;
	size_t count, capacity;
	struct claim *claims;
	size_t claim_count;
	bool out_of_memory;
};

void name_index_clear(struct name_index *names);
#define auto_name_index __attribute__((cleanup(name_index_clear)))

/* Both copy what they need, and skip NULL. A path may be added more than once. */
void name_index_add(struct name_index *names, const struct cgperf_row *row);
void name_index_add_all(struct name_index *names, const struct cgperf_snapshot *snapshot);
int name_index_finish(struct name_index *names);

/*
 * Takes a short name in any form, or the end of a path such as "web/api". If neither fits, it takes
 * the end of a short name, or a service's without ".service". Fails with -ENOENT, or with -ENOTUNIQ
 * and a list of the candidates.
 */
int name_index_find(const struct name_index *names, const char *typed, const char **path,
		    struct error *error);

/* The first short name of `path` that no other cgroup answers to, or else `path`. */
const char *name_index_shorten(const struct name_index *names, const char *path);
