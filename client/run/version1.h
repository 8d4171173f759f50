/* SPDX-License-Identifier: MIT */
/* The perf_event hierarchy of cgroup v1, through libcgroup. Paths are from its mount. */
#pragma once

#include <sys/types.h>

#include "common/error.h"

bool version1_is_mounted_at(const char *mount);
int version1_create(const char *path, pid_t pid, struct error *error);
/* Only if it is empty. libcgroup reports success either way, so look whether it is gone. */
void version1_delete(const char *path);
