/* SPDX-License-Identifier: MIT */
#include "helper/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/util.h"

#define SOCKET_FD (STDERR_FILENO + 1)
#define END_POLLS 100
#define END_POLL_US 500

/* If the parent has ended already, the socket says so. */
void child_end_with_parent(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int child_start(const char *name, void (*run)(int socket, void *userdata), void *userdata,
		pid_t *pid)
{
	auto_close int ours = -1, theirs = -1;
	int pair[2];
	pid_t forked;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return -errno;
	ours = pair[0];
	theirs = pair[1];
	forked = fork();
	if (forked < 0)
		return -errno;
	if (forked > 0) {
		*pid = forked;
		return take_fd(&ours);
	}
	prctl(PR_SET_NAME, name);
	child_end_with_parent();
	if (dup2(theirs, SOCKET_FD) < 0)
		_exit(EXIT_FAILURE);
	closefrom(SOCKET_FD + 1);
	run(SOCKET_FD, userdata);
	_exit(EXIT_SUCCESS);
}

/* Returns how many are left. */
static size_t kill_all(struct succession *succession)
{
	size_t left = 0;

	for (size_t i = 0; i < CHILDREN_MAX && succession->pids[i]; i++) {
		pid_t pid = succession->pids[i];

		succession->pids[i] = 0;
		if (waitpid(pid, NULL, WNOHANG) != 0)
			continue;
		kill(pid, SIGKILL);
		succession->pids[left++] = pid;
	}
	return left;
}

int succession_next(struct succession *succession, const char *name,
		    void (*run)(int socket, void *userdata), void *userdata)
{
	size_t left = kill_all(succession);

	if (left == CHILDREN_MAX)
		return -EBUSY;
	if (!succession->notes) {
		void *notes = mmap(NULL, CHILD_NOTES_SIZE, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

		if (notes == MAP_FAILED)
			return -errno;
		succession->notes = notes;
	}
	return child_start(name, run, userdata, &succession->pids[left]);
}

void succession_end(struct succession *succession)
{
	for (size_t i = 0; i < END_POLLS && kill_all(succession) > 0; i++)
		usleep(END_POLL_US);
	if (succession->notes)
		munmap(succession->notes, CHILD_NOTES_SIZE);
}
