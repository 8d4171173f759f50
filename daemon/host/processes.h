/* SPDX-License-Identifier: MIT */
/* Lists the processes of a cgroup subtree. */
#pragma once

#include "host/cgroup-root.h"
#include "model/process.h"

/*
 * `path` is as printed. `proc` is normally "/proc". -ENOENT if there is no such cgroup, and
 * -EOPNOTSUPP if a pid namespace keeps the list from being whole.
 */
int processes_list(const struct cgroup_root *root, const char *proc, const char *path,
		   struct process_table **table, struct error *error);

/* Fails as that would for its path, and lists nothing. */
int processes_check_cgroup(const struct cgroup_root *root, const char *path, struct error *error);
