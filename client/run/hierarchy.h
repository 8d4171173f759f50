/* SPDX-License-Identifier: MIT */
/* The cgroup file system, as far as `run` needs it. */
#pragma once

#include <sys/types.h>

#include "common/util.h"

/*
 * Each of these three gives a directory to release with free(), or NULL. The last finds where a
 * process is below `mount`, and checks it, since a namespace can make /proc/PID/cgroup misleading.
 */
char *path_join(const char *directory, const char *name);
char *find_mount(const char *directory);
char *find_cgroup_of(const char *mount, pid_t pid);

/* What follows `top` in `directory`: "" or a path that starts with "/". NULL if it is outside. */
const char *path_within(const char *directory, const char *top);

bool is_cgroup(const char *directory);
int move_process(const char *directory, pid_t pid);

struct cpu_times {
	uint64_t user_us, system_us;
};

/* Of a cgroup and all below it. False on cgroup v1, and once it has been removed. */
bool read_cpu_times(const char *directory, struct cpu_times *times);

/* The processes in a cgroup and all below it. */
size_t count_processes(const char *directory);

/* Moves all processes in and below `directory` to `destination`, and removes the cgroups below it.
 */
void move_all_processes(const char *directory, const char *destination);
