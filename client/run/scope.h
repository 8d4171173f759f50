/* SPDX-License-Identifier: MIT */
/* Transient scopes, for hosts where the cgroup tree is systemd's. */
#pragma once

#include <sys/types.h>

#include "common/error.h"

/* Asks the system's manager, or the user's for anyone but root, to move `pid` to a new scope. */
int scope_start(const char *unit, pid_t pid, unsigned timeout_ms, struct error *error);
