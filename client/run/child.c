/* SPDX-License-Identifier: MIT */
#include "run/child.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "run/signals.h"
#include "util/terminal.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define US_PER_S (NS_PER_S / NS_PER_US)

/*
 * A forked process faults its code in anew, and that must not be counted as the command's. So it
 * goes as much of the way to the exec as has no effect: no file has so long a name.
 */
static void rehearse_exec(int channel, char **command)
{
	char name[NAME_MAX + 2] = "";
	sigset_t mask;

	memset(name, 'x', NAME_MAX + 1);
	if (read(channel, name, 0) == 0 && sigprocmask(SIG_BLOCK, NULL, &mask) == 0)
		execvp(name, command);
}

/* The channel closes on exec, which is how the parent learns that it worked. */
static _Noreturn void be_child(int channel, char **command)
{
	int cause;
	char go;

	rehearse_exec(channel, command);
	if (write(channel, "", 1) != 1 || read(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	signals_restore();
	execvp(command[0], command);
	cause = errno;
	send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

static struct cpu_times reaped_times(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return (struct cpu_times){
		(uint64_t)usage.ru_utime.tv_sec * US_PER_S + (uint64_t)usage.ru_utime.tv_usec,
		(uint64_t)usage.ru_stime.tv_sec * US_PER_S + (uint64_t)usage.ru_stime.tv_usec,
	};
}

int child_start(struct child *child, char **command, bool adopt_orphans)
{
	int channel[2];
	char ready;

	if (adopt_orphans && prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return complain(-EIO, "cannot adopt orphans: %m");
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0)
		return complain(-EIO, "cannot make a socket pair: %m");
	signals_hold();
	*child = (struct child){ .reaped_before = reaped_times() };
	child->channel = channel[0];
	child->pid = fork();
	if (child->pid == 0) {
		close(channel[0]);
		be_child(channel[1], command);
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
static bool reap(struct child *child, bool orphans)
{
	int status;
	pid_t pid, which = orphans ? -1 : child->pid;

	while ((pid = waitpid(which, &status, WNOHANG)) > 0) {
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

/* waitpid() cannot leave one child out. A kernel that does not list them has only the cgroup. */
static bool is_only_child(pid_t pid, const char *cgroup)
{
	auto_fclose FILE *list = fopen("/proc/thread-self/children", "re");
	char text[2 * sizeof("2147483647")], alone[sizeof(text)];

	if (!list)
		return count_processes(cgroup) == 0;
	snprintf(alone, sizeof(alone), "%d ", pid);
	return !fgets(text, sizeof(text), list) || streq(text, alone);
}

void child_wait(struct child *child, const char *cgroup, pid_t daemon)
{
	siginfo_t info;

	while (reap(child, cgroup != NULL)) {
		if (child->pid == 0 &&
		    (signals_interrupt() || (daemon && is_only_child(daemon, cgroup))))
			return;
		if (signals_take(&info) && child->pid > 0 && info.si_signo != SIGCHLD &&
		    should_pass_on(child, &info))
			kill(child->pid, info.si_signo);
	}
}

struct cpu_times child_cpu_times(const struct child *child)
{
	struct cpu_times now = reaped_times();

	return (struct cpu_times){ now.user_us - child->reaped_before.user_us,
				   now.system_us - child->reaped_before.system_us };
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

bool child_died_of_interrupt(const struct child *child)
{
	return WIFSIGNALED(child->wait_status) && WTERMSIG(child->wait_status) == SIGINT;
}
