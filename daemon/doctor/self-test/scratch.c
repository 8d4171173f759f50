/* SPDX-License-Identifier: MIT */
/*
 * A process of its own, the janitor, makes the cgroups and removes them. So there is no moment at
 * which a kill of the main process, or of its whole group, would leave them behind.
 */
#include "doctor/self-test/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/log.h"

#define REMOVAL_PATIENCE_MS 10000

const char *const scratch_names[SCRATCH_CGROUPS] = { "a", "b", "empty" };

/* The janitor's one message. */
struct outcome {
	int result;
	char path[PATH_MAX];
};

/* A task that has closed its descriptors is in its cgroup for a moment longer. */
static void remove_patiently(int parent, const char *name)
{
	for (int ms = 0; unlinkat(parent, name, AT_REMOVEDIR) < 0 && errno != ENOENT; ms++) {
		if (errno != EBUSY || ms == REMOVAL_PATIENCE_MS) {
			log_error("cannot remove the self-test's cgroup %s: %m", name);
			return;
		}
		usleep(1000);
	}
}

static _Noreturn void be_janitor(int lifeline, const char *parent)
{
	struct outcome outcome = { 0 };
	int fd = -1;
	char byte;

	setsid();
	snprintf(outcome.path, sizeof(outcome.path), "%s/cgperf-self-test-XXXXXX", parent);
	if (!mkdtemp(outcome.path) || (fd = open(outcome.path, O_PATH | O_CLOEXEC)) < 0)
		outcome.result = -errno;
	for (unsigned i = 0; outcome.result == 0 && i < SCRATCH_CGROUPS; i++)
		outcome.result = mkdirat(fd, scratch_names[i], 0755) < 0 ? -errno : 0;
	send(lifeline, &outcome, sizeof(outcome), MSG_NOSIGNAL);
	recv(lifeline, &byte, 1, 0);

	for (unsigned i = 0; fd >= 0 && i < SCRATCH_CGROUPS; i++)
		remove_patiently(fd, scratch_names[i]);
	if (access(outcome.path, F_OK) == 0)
		remove_patiently(AT_FDCWD, outcome.path);
	_exit(EXIT_SUCCESS);
}

int scratch_make(struct scratch *scratch, const char *parent, struct error *error)
{
	struct outcome outcome = { 0 };
	sigset_t all, before;
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return error_set(error, -errno, "cannot make a socket pair: %m");
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	scratch->janitor = fork();
	if (scratch->janitor == 0) {
		close(pair[0]);
		be_janitor(pair[1], parent);
	}
	if (scratch->janitor < 0)
		outcome.result = -errno;
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(pair[1]);
	scratch->lifeline = pair[0];
	if (scratch->janitor > 0 && recv(pair[0], &outcome, sizeof(outcome), 0) != sizeof(outcome))
		outcome.result = -ECHILD;
	if (outcome.result < 0)
		return error_set(error, outcome.result,
				 "cannot make a cgroup in %s: %s (the self-test needs root, and a "
				 "writable cgroup tree)",
				 parent, strerror(-outcome.result));
	memcpy(scratch->path, outcome.path, sizeof(scratch->path));
	return 0;
}

void scratch_remove_at(struct scratch *scratch)
{
	if (scratch->janitor != 0)
		close_at(&scratch->lifeline);
	if (scratch->janitor > 0)
		waitpid(scratch->janitor, NULL, 0);
	scratch->janitor = 0;
}

int scratch_join(const struct scratch *scratch, unsigned cgroup)
{
	char path[PATH_MAX + 32];
	auto_close int fd = -1;

	snprintf(path, sizeof(path), "%s/%s/cgroup.procs", scratch->path, scratch_names[cgroup]);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	return fd < 0 || write(fd, "0", 1) < 0 ? -errno : 0;
}
