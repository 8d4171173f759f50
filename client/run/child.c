/* SPDX-License-Identifier: MIT */
#include "run/child.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/terminal.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

/* Those of job control stop and continue this process as well, and faults are its own. */
static sigset_t held_signals(void)
{
	static const int left_alone[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV,
					  SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGSYS };
	sigset_t signals;

	sigfillset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(left_alone); i++)
		sigdelset(&signals, left_alone[i]);
	return signals;
}

/* The channel closes on exec, which is how the parent learns that it worked. */
static _Noreturn void be_child(int channel, char **command, const sigset_t *mask)
{
	int cause;
	char go;

	if (write(channel, "", 1) != 1 || read(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(command[0], command);
	cause = errno;
	send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

int child_start(struct child *child, char **command, bool adopt_orphans)
{
	sigset_t held = held_signals(), before;
	sighandler_t inherited;
	int channel[2];
	char ready;

	if (adopt_orphans && prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return complain(-EIO, "cannot adopt orphans: %m");
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0)
		return complain(-EIO, "cannot make a socket pair: %m");
	/* With SIGCHLD ignored, as a caller may leave it, there would be no status to collect. */
	inherited = signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &held, &before);
	child->channel = channel[0];
	child->pid = fork();
	if (child->pid == 0) {
		close(channel[0]);
		signal(SIGCHLD, inherited);
		be_child(channel[1], command, &before);
	}
	close(channel[1]);
	if (child->pid < 0 || read(child->channel, &ready, 1) != 1)
		return complain(-EIO, "cannot start a process: %m");
	return 0;
}

int child_release(struct child *child, const char *name)
{
	int cause;

	/* If it was killed as it waited, child_wait() will find that out. */
	if (send(child->channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(child->channel, &cause, sizeof(cause)) != sizeof(cause))
		return 0;
	return complain(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s",
			name, strerror(cause));
}

/* Returns whether any process is left to wait for. */
static bool reap(struct child *child)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == child->pid) {
			child->wait_status = status;
			child->pid = 0;
		}
	}
	return pid == 0;
}

static bool should_pass_on(const struct child *child, const siginfo_t *info)
{
	/*
	 * A terminal signals the whole process group, but a hang-up goes to the session's leader.
	 */
	if (info->si_code == SI_KERNEL)
		return info->si_signo == SIGALRM ||
		       (info->si_signo == SIGHUP && getsid(0) == getpid());
	return info->si_pid != getpid() && info->si_pid != child->pid;
}

void child_wait(struct child *child, bool for_all)
{
	sigset_t held = held_signals();
	bool told_to_stop = false;
	siginfo_t info;

	while (reap(child) && (child->pid > 0 || (for_all && !told_to_stop))) {
		int number = sigwaitinfo(&held, &info);

		if (number < 0 || number == SIGCHLD)
			continue;
		if (child->pid > 0 && should_pass_on(child, &info))
			kill(child->pid, number);
		told_to_stop |= number == SIGINT || number == SIGTERM || number == SIGHUP ||
				number == SIGQUIT;
	}
}

void child_abandon(struct child *child)
{
	close_at(&child->channel);
	if (child->pid <= 0)
		return;
	kill(child->pid, SIGKILL);
	waitpid(child->pid, NULL, 0);
	child->pid = 0;
}

int child_exit_status(const struct child *child)
{
	if (WIFSIGNALED(child->wait_status))
		return EXIT_SIGNAL_BASE + WTERMSIG(child->wait_status);
	return WEXITSTATUS(child->wait_status);
}

void child_imitate_interrupt(const struct child *child)
{
	sigset_t interrupt;

	if (!WIFSIGNALED(child->wait_status) || WTERMSIG(child->wait_status) != SIGINT)
		return;
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	signal(SIGINT, SIG_DFL);
	raise(SIGINT);
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}
