/* SPDX-License-Identifier: MIT */
/* Workloads that make their own cgroups. */
#include "workload.h"

#include <errno.h>
#include <limits.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define REMOVE_TRIES 10000

/* The path is valid until the next call. */
static const char *make_cgroup(const char *parent, const char *prefix, uint64_t index)
{
	static char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s-%" PRIu64, parent, prefix, index) >= PATH_MAX)
		errx(2, "the path is too long: %s", parent);
	if (mkdir(path, 0755) < 0 && errno != EEXIST)
		err(1, "cannot make %s", path);
	return path;
}

/* A cgroup can stay busy for a moment after its last task was waited for. */
static void remove_cgroup(const char *path)
{
	for (int tries = 1; rmdir(path) < 0; tries++) {
		if (errno != EBUSY || tries == REMOVE_TRIES)
			err(1, "cannot remove %s", path);
		sleep_ns(500000);
	}
}

static pid_t spawn_and_join(const char *cgroup)
{
	pid_t pid = spawn();

	if (pid == 0)
		join(cgroup);
	return pid;
}

pid_t spawn_inside(const char *cgroup)
{
	int fd = open_cgroup(cgroup);
	struct clone_args request = {
		.flags = CLONE_INTO_CGROUP,
		.exit_signal = SIGCHLD,
		.cgroup = (uint64_t)fd,
	};
	pid_t pid = (pid_t)syscall(SYS_clone3, &request, sizeof(request));

	if (pid < 0)
		err(1, "cannot start a child in %s", cgroup);
	close(fd);
	return pid;
}

static void live(char **arguments, pid_t (*start)(const char *cgroup))
{
	uint64_t calls = number(arguments[2]), life_ns = number(arguments[3]) * 1000;

	for (uint64_t i = 0, count = number(arguments[1]); i < count; i++) {
		const char *cgroup = make_cgroup(arguments[0], "life", i);
		pid_t pid = start(cgroup);

		if (pid == 0) {
			make_calls(calls);
			sleep_ns(life_ns);
			_exit(0);
		}
		reap(pid);
		remove_cgroup(cgroup);
	}
}

void run_lives(char **arguments)
{
	live(arguments, spawn_and_join);
}

void run_births(char **arguments)
{
	live(arguments, spawn_inside);
}

void run_inside(char **arguments)
{
	run_in_child(spawn_inside(arguments[0]), arguments + 1);
}

struct progress {
	atomic_uint_least64_t calls;
	atomic_bool enough;
};

static void call_until_enough(struct progress *progress)
{
	while (!progress->enough) {
		make_calls(1);
		progress->calls++;
	}
	_exit(0);
}

/* Returns the count at a moment when the child is most likely on its CPU. */
static uint64_t await_progress(const struct progress *progress)
{
	uint64_t seen = progress->calls;

	while (progress->calls == seen)
		sched_yield();
	return progress->calls;
}

/* The mover takes the first CPU. If the child shared it, a move would find it switched out. */
static void keep_apart(pid_t child)
{
	cpu_set_t others;
	int cpu = 0;

	sched_getaffinity(0, sizeof(others), &others);
	while (!CPU_ISSET(cpu, &others))
		cpu++;
	CPU_CLR(cpu, &others);
	if (CPU_COUNT(&others) > 0)
		sched_setaffinity(child, sizeof(others), &others);
	pin(cpu);
}

void run_shove(char **arguments)
{
	struct progress *progress = mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	if (progress == MAP_FAILED)
		err(1, "cannot map shared memory");
	child = spawn_inside(make_cgroup(arguments[0], "group", 0));
	if (child == 0)
		call_until_enough(progress);
	keep_apart(child);

	fputs("{\"moves\": [", stdout);
	for (uint64_t i = 1, count = number(arguments[1]); i < count; i++) {
		int fd = open_procs(make_cgroup(arguments[0], "group", i));
		uint64_t before;

		sleep_ns(number(arguments[2]) * 1000);
		before = await_progress(progress);
		if (dprintf(fd, "%d", child) < 0)
			err(1, "cannot move the child");
		/* The call in progress may have been counted already. */
		printf("%s[%" PRIu64 ", %" PRIu64 "]", i > 1 ? ", " : "", before,
		       (uint64_t)progress->calls + 1);
		close(fd);
	}
	progress->enough = true;
	reap(child);
	printf("], \"calls\": %" PRIu64 "}\n", (uint64_t)progress->calls);
}

void run_storm(char **arguments)
{
	for (uint64_t i = 0, count = number(arguments[1]); i < count; i++)
		remove_cgroup(make_cgroup(arguments[0], "storm", i));
}

void run_populate(char **arguments)
{
	uint64_t calls = number(arguments[2]);

	for (uint64_t i = 0, count = number(arguments[1]); i < count; i++) {
		const char *cgroup = make_cgroup(arguments[0], "group", i);

		if (calls == 0)
			continue;
		join(cgroup);
		make_calls(calls);
	}
}

/* Wakes at its own offset into each period, so that the processes do not all wake at once. */
static void wake_for_ever(uint64_t period_ns, uint64_t offset_ns)
{
	for (;;) {
		sleep_ns(period_ns - (clock_ns(CLOCK_MONOTONIC) - offset_ns) % period_ns);
		make_calls(1);
	}
}

void run_wake(char **arguments)
{
	uint64_t count = number(arguments[1]), period_ns = number(arguments[2]) * 1000000;
	int ready[2];

	if (period_ns == 0)
		errx(2, "the period must be at least 1 ms");
	make_pipe(ready);
	for (uint64_t i = 0; i < count; i++) {
		if (spawn_and_join(make_cgroup(arguments[0], "group", i)) == 0) {
			send_byte(ready[1]);
			close(ready[1]);
			wake_for_ever(period_ns, period_ns / count * i);
		}
	}
	close(ready[1]);
	for (uint64_t i = 0; i < count; i++)
		receive_byte(ready[0]);
	stay();
}
