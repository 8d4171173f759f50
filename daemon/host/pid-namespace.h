/* SPDX-License-Identifier: MIT */
/* Whether this process sees the host's processes, by the host's numbers. */
#pragma once

#include "common/util.h"

#define PID_NAMESPACE_CURE \
	"run cgperfd in the host's pid namespace (docker run --pid=host, or hostPID in a pod)"

/* `proc` is normally "/proc". */
bool in_pid_namespace(const char *proc);

/* Whether `proc` was mounted for another namespace, in which our pids mean other processes. */
bool proc_is_foreign(const char *proc);
