/* SPDX-License-Identifier: MIT */
/* The paths of cgroups that have lately gone. A wait can end after its holder's last interval. */
#pragma once

#include "model/cgroup-path.h"

#define GONE_CGROUPS_MAX 4096
#define GONE_KEPT_NS (60 * NS_PER_S)

/* A table is a pointer to one of these. Start from NULL. */
struct gone_cgroup;

/* Without memory, it does nothing. */
void gone_add(struct gone_cgroup **table, uint64_t id, struct cgroup_path *path, uint64_t clock_ns);
const struct cgroup_path *gone_find(struct gone_cgroup *table, uint64_t id);

/* Forgets those that went before that time, and the oldest past the limit. */
void gone_expire(struct gone_cgroup **table, uint64_t before_ns);
