/* SPDX-License-Identifier: MIT */
/* A process that changes its name, cgroup, program and parent as it is told. */
#include <err.h>
#include <inttypes.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

#define THREADS_MAX 8

static void *spin_thread(void *ms)
{
	prctl(PR_SET_NAME, "thread");
	run_spin((char *[]){ "-", ms });
	return NULL;
}

static void spin_in_threads(uint64_t count, char *ms)
{
	pthread_t threads[THREADS_MAX];

	for (uint64_t i = 0; i < count; i++)
		if (i == THREADS_MAX || pthread_create(&threads[i], NULL, spin_thread, ms) != 0)
			errx(1, "cannot start thread %" PRIu64, i);
	for (uint64_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static pid_t spawn_as(pid_t pid)
{
	struct clone_args arguments = { .exit_signal = SIGCHLD,
					.set_tid = (uintptr_t)&pid,
					.set_tid_size = 1 };
	long child = syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (child < 0)
		err(1, "cannot use pid %d again", pid);
	return (pid_t)child;
}

static uint64_t ns_of(struct timeval time)
{
	return ((uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec) * 1000;
}

/* Returns only in the children. */
static void run_children(uint64_t count, bool same_pid)
{
	uint64_t stolen_before = stolen_ns();
	struct rusage usage;
	pid_t child = 0;

	while (count--) {
		child = same_pid && child ? spawn_as(child) : spawn();
		if (child == 0)
			return;
		reap(child);
	}
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("{\"parent\": %d, \"child\": %d, \"cpu_ns\": %" PRIu64 ", \"stolen_ns\": %" PRIu64
	       "}\n",
	       getpid(), child, ns_of(usage.ru_utime) + ns_of(usage.ru_stime),
	       stolen_ns() - stolen_before);
	exit(0);
}

static void become_orphan(void)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		err(1, "cannot fork");
	if (child > 0) {
		printf("{\"parent\": %d, \"child\": %d}\n", parent, child);
		exit(0);
	}
	while (getppid() == parent)
		sleep_ns(1000000);
}

static void join_new(const char *parent)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/%d", parent, getpid());
	mkdir(path, 0755);
	join(path);
}

void run_steps(char **steps)
{
	for (; *steps; steps++) {
		char *value = *steps;
		const char *step = strsep(&value, "=");

		value = value ?: "";
		if (strcmp(step, "spin") == 0) {
			run_spin((char *[]){ "-", value });
		} else if (strcmp(step, "sleep") == 0) {
			sleep_ns(number(value) * 1000000);
		} else if (strcmp(step, "threads") == 0) {
			uint64_t count = number(strsep(&value, "x"));

			spin_in_threads(count, value ?: "");
		} else if (strcmp(step, "name") == 0) {
			prctl(PR_SET_NAME, value);
		} else if (strcmp(step, "join") == 0) {
			join(value);
		} else if (strcmp(step, "join-new") == 0) {
			join_new(value);
		} else if (strcmp(step, "runs") == 0 || strcmp(step, "reruns") == 0) {
			run_children(number(value), strcmp(step, "reruns") == 0);
		} else if (strcmp(step, "orphan") == 0) {
			become_orphan();
		} else if (strcmp(step, "exec") == 0) {
			steps[-1] = value;
			steps[0] = "steps";
			run_in_child(0, steps - 1);
		} else {
			errx(2, "not a step: %s", step);
		}
	}
}
