/* SPDX-License-Identifier: MIT */
/* Lets every command take a name, such as "redis.service", for a cgroup. */
#pragma once

#include "options/options.h"

/* Puts its path in place of each such name in the query. Complains if it fails. */
int resolve_cgroups(struct options *options);
