/* SPDX-License-Identifier: MIT */
#include "host/pid-namespace.h"

#include <sys/stat.h>

#include "common/number.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc

bool in_pid_namespace(const char *proc)
{
	char path[PATH_MAX];
	struct stat namespace;

	snprintf(path, sizeof(path), "%s/self/ns/pid", proc);
	return stat(path, &namespace) == 0 && namespace.st_ino != INITIAL_PID_NAMESPACE;
}

bool proc_is_foreign(const char *proc)
{
	char path[PATH_MAX], pid[16] = "";

	snprintf(path, sizeof(path), "%s/self", proc);
	return readlink(path, pid, sizeof(pid) - 1) > 0 && number_leading(pid) != getpid();
}
