/* SPDX-License-Identifier: MIT */
/*
 * The daemon's standard descriptors are one end of a socket pair, the lifeline. Its log comes to us
 * through that, and it stops when our end closes, however this process ends.
 *
 * Its socket is passed to it as systemd would. That has a file only until the daemon is executed.
 * Afterwards we reach it through an O_PATH descriptor, and nobody else can.
 */
#include "run/private-daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <systemd/sd-daemon.h>

#include "commands/delegate.h"
#include "run/run-cgroup.h"

#define EXIT_USAGE 2
#define FD_PATH_SIZE sizeof("/proc/self/fd/2147483647")

struct private_daemon {
	pid_t pid; /* 0 once it has been reaped */
	int lifeline, socket_file;
	char socket_path[FD_PATH_SIZE];
	int wait_status;
	char last_words[sizeof(struct error)]; /* the last line of its log */
};

/* The descriptors and the name that it takes to start one. */
struct launch {
	int directory, listener, lifeline;
	char name[RUN_NAME_SIZE];
};

static void launch_close_at(struct launch *launch)
{
	close_at(&launch->directory);
	close_at(&launch->listener);
	close_at(&launch->lifeline);
}

/* Either may be among the lowest numbers, if our caller left those closed. */
static bool place_descriptors(const struct launch *launch)
{
	int lifeline = fcntl(launch->lifeline, F_DUPFD, SD_LISTEN_FDS_START + 1);
	int listener = fcntl(launch->listener, F_DUPFD, SD_LISTEN_FDS_START + 1);

	for (int fd = 0; fd <= SD_LISTEN_FDS_START; fd++)
		if (dup2(fd == SD_LISTEN_FDS_START ? listener : lifeline, fd) < 0)
			return false;
	closefrom(SD_LISTEN_FDS_START + 1);
	return true;
}

/* What systemd told our caller's service is not meant for this daemon. */
static bool set_environment(void)
{
	static const char *const of_systemd[] = { "NOTIFY_SOCKET",  "WATCHDOG_USEC",
						  "WATCHDOG_PID",   "STATE_DIRECTORY",
						  "LISTEN_FDNAMES", "LISTEN_PIDFDID",
						  "JOURNAL_STREAM" };
	char pid[sizeof("2147483647")];

	for (size_t i = 0; i < ARRAY_SIZE(of_systemd); i++)
		unsetenv(of_systemd[i]);
	snprintf(pid, sizeof(pid), "%d", getpid());
	return setenv("LISTEN_PID", pid, true) == 0 && setenv("LISTEN_FDS", "1", true) == 0;
}

/* The file is removed here, so that it goes even if the parent is killed while it makes it. */
static _Noreturn void be_daemon(const struct launch *launch, const char *events)
{
	const char *arguments[] = {
		"cgperfd", "--private", "--process-history=0", "--max-cgroups=1048576", events, NULL
	};
	sigset_t none;
	char go;
	bool wanted = read(launch->lifeline, &go, 1) == 1;

	unlinkat(launch->directory, launch->name, 0);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (wanted && place_descriptors(launch) && set_environment())
		exec_cgperfd(arguments);
	_exit(EXIT_FAILURE);
}

/* By way of the descriptor, since an address has no room for a long directory. */
static int make_socket(struct private_daemon *daemon, const struct launch *launch)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s",
		 launch->directory, launch->name);
	if (fchmod(launch->listener, 0600) < 0 ||
	    bind(launch->listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(launch->listener, SOMAXCONN) < 0)
		return -errno;
	daemon->socket_file =
		openat(launch->directory, launch->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (daemon->socket_file < 0)
		return -errno;
	snprintf(daemon->socket_path, sizeof(daemon->socket_path), "/proc/self/fd/%d",
		 daemon->socket_file);
	return 0;
}

static int fork_daemon(struct private_daemon *daemon, struct launch *launch, const char *events,
		       unsigned timeout_ms)
{
	const struct timeval patience = { timeout_ms / 1000, timeout_ms % 1000 * 1000L };
	int pair[2];

	launch->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (launch->listener < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return -errno;
	daemon->lifeline = pair[0];
	launch->lifeline = pair[1];
	setsockopt(daemon->lifeline, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	daemon->pid = fork();
	if (daemon->pid == 0) {
		close(daemon->lifeline);
		be_daemon(launch, events);
	}
	/* Ctrl-C is for the command, whose counts are still to be read after it. */
	return daemon->pid < 0 || setpgid(daemon->pid, daemon->pid) < 0 ? -errno : 0;
}

int private_daemon_start(const char *events, unsigned timeout_ms, struct private_daemon **daemon,
			 struct error *error)
{
	CLEANUP(private_daemon_free) struct private_daemon *made = malloc(sizeof(*made));
	CLEANUP(launch_close) struct launch launch = { -1, -1, -1, "" };
	const char *directory = getenv("TMPDIR");
	auto_free char *flag = NULL;
	int r;

	if (made)
		*made = (struct private_daemon){ .lifeline = -1, .socket_file = -1 };
	if (!made || (events && asprintf(&flag, "--events=%s", events) < 0))
		return error_no_memory(error);
	directory = directory && *directory ? directory : P_tmpdir;
	run_choose_name(launch.name, ".sock");
	launch.directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (launch.directory < 0)
		return error_set(error, -EIO, "cannot use %s: %m (set TMPDIR)", directory);
	r = fork_daemon(made, &launch, flag, timeout_ms);
	if (r < 0)
		return error_set(error, -EIO, "%s", strerror(-r));
	r = make_socket(made, &launch);
	if (r < 0)
		return error_set(error, -EIO, "cannot make a socket in %s: %s (set TMPDIR)",
				 directory, strerror(-r));
	send(made->lifeline, "", 1, MSG_NOSIGNAL);
	*daemon = TAKE(made);
	return 0;
}

pid_t private_daemon_pid(const struct private_daemon *daemon)
{
	return daemon->pid;
}

const char *private_daemon_socket(const struct private_daemon *daemon)
{
	return daemon->socket_path;
}

/* The log ends when the last of the daemon's processes does. Returns false if that is overdue. */
static bool read_log(struct private_daemon *daemon)
{
	auto_fclose FILE *log = fdopen(daemon->lifeline, "r");
	auto_free char *line = NULL;
	size_t size = 0;

	if (!log)
		return false;
	take_fd(&daemon->lifeline);
	while (getline(&line, &size, log) > 0)
		snprintf(daemon->last_words, sizeof(daemon->last_words), "%.*s",
			 (int)strcspn(line, "\n"), line);
	return feof(log);
}

static void stop(struct private_daemon *daemon)
{
	bool ended;

	if (daemon->pid <= 0)
		return;
	shutdown(daemon->lifeline, SHUT_WR);
	ended = read_log(daemon);
	/* With --wait it may have been reaped among the orphans, and its pid be another's. */
	if (waitpid(daemon->pid, &daemon->wait_status, WNOHANG) == 0) {
		if (!ended)
			kill(-daemon->pid, SIGKILL);
		waitpid(daemon->pid, &daemon->wait_status, 0);
	}
	daemon->pid = 0;
}

int private_daemon_explain(struct private_daemon *daemon, struct error *error)
{
	const char *words = daemon->last_words;

	stop(daemon);
	if (WIFSIGNALED(daemon->wait_status))
		return error_set(error, -EIO, "it was ended by a signal: %s",
				 strsignal(WTERMSIG(daemon->wait_status)));
	if (WEXITSTATUS(daemon->wait_status) == 0 || !*words)
		return error_set(error, -EIO, "it has ended");
	words = skip_prefix(words, "cgperfd: ") ?: skip_prefix(words, "cgperfctl: ") ?: words;
	return error_set(error, WEXITSTATUS(daemon->wait_status) == EXIT_USAGE ? -EINVAL : -EIO,
			 "%s", words);
}

void private_daemon_free(struct private_daemon *daemon)
{
	if (!daemon)
		return;
	stop(daemon);
	close_at(&daemon->lifeline);
	close_at(&daemon->socket_file);
	free(daemon);
}
