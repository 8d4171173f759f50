/* SPDX-License-Identifier: MIT */
/* The command that `run` counts, as a process. */
#pragma once

#include "run/hierarchy.h"

#define EXIT_SIGNAL_BASE 128

struct child {
	pid_t pid; /* 0 once it has been reaped */
	int channel;
	int wait_status;
	struct cpu_times reaped_before;
};

/*
 * Forks a process that sleeps until child_release(). From here on signals are held, for
 * child_wait() to pass on. All of these complain if they fail.
 */
int child_start(struct child *child, char **command, bool adopt_orphans);

/* Lets it exec. If that fails, returns the exit status that a shell would give: 126 or 127. */
int child_release(struct child *child, const char *name);

/*
 * Given the directory of its `cgroup`, waits for its orphans too, until an interrupt comes.
 * `daemon` is a child that is none of them, or 0.
 */
void child_wait(struct child *child, const char *cgroup, pid_t daemon);

/* Its own, and those of the descendants that were waited for. */
struct cpu_times child_cpu_times(const struct child *child);

/* Ends a child that was never released. */
void child_abandon(struct child *child);

/* 128 plus the signal's number, if one ended it. */
int child_exit_status(const struct child *child);
bool child_died_of_interrupt(const struct child *child);
