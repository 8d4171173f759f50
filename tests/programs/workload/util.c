/* SPDX-License-Identifier: MIT */
/* The steps that workloads share. */
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#define NS_PER_S UINT64_C(1000000000)

uint64_t number(const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (errno || *end || *text < '0' || *text > '9')
		errx(2, "not a number: %s", text);
	return value;
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

void sleep_ns(uint64_t length_ns)
{
	struct timespec length = { (time_t)(length_ns / NS_PER_S), (long)(length_ns % NS_PER_S) };

	if (length_ns)
		nanosleep(&length, NULL);
}

uint64_t stolen_ns(void)
{
	FILE *file = fopen("/proc/stat", "r");
	char line[256], *rest = line + strlen("cpu");
	uint64_t ticks = 0;

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read /proc/stat");
	fclose(file);
	for (int field = 0; field < 8; field++)
		ticks = strtoull(rest, &rest, 10);
	return ticks * NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
}

void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set) < 0)
		err(1, "cannot run on CPU %d", cpu);
}

void make_calls(uint64_t count)
{
	while (count--)
		syscall(SYS_getpgid, 0);
}

int open_cgroup(const char *cgroup)
{
	int fd = open(cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		err(1, "cannot open %s", cgroup);
	return fd;
}

int open_procs(const char *cgroup)
{
	int directory, fd;

	if (strcmp(cgroup, "-") == 0)
		return -1;
	directory = open_cgroup(cgroup);
	fd = openat(directory, "cgroup.procs", O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		err(1, "cannot open %s/cgroup.procs", cgroup);
	close(directory);
	return fd;
}

void move_self(int procs_fd)
{
	if (procs_fd >= 0 && write(procs_fd, "0", 1) < 0)
		err(1, "cannot join the cgroup");
}

void join(const char *cgroup)
{
	int fd = open_procs(cgroup);

	move_self(fd);
	if (fd >= 0)
		close(fd);
}

pid_t spawn(void)
{
	pid_t parent = getpid();
	pid_t pid = fork();

	if (pid < 0)
		err(1, "cannot fork");
	if (pid == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent))
		_exit(1);
	return pid;
}

void reap(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) < 0)
		err(1, "cannot wait for a child");
	if (status != 0)
		errx(1, "a child failed with wait status %#x", (unsigned)status);
}

void run_in_child(pid_t pid, char **command)
{
	if (pid == 0) {
		execvp(command[0], command);
		err(127, "cannot run %s", command[0]);
	}
	reap(pid);
}

void announce_ready(void)
{
	printf("{\"pid\": %d}\n", getpid());
	fflush(stdout);
}

bool input_ended(int timeout_ms)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	char ignored[64];

	while (poll(&input, 1, timeout_ms) > 0)
		if (read(STDIN_FILENO, ignored, sizeof(ignored)) <= 0)
			return true;
	return false;
}

void stay(void)
{
	announce_ready();
	while (!input_ended(-1))
		;
}

void make_pipe(int fds[2])
{
	if (pipe2(fds, O_CLOEXEC) < 0)
		err(1, "cannot make a pipe");
}

void send_byte(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "cannot write to a pipe");
}

void receive_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		errx(1, "the other end of a pipe has gone");
}
