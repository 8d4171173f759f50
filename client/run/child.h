/* SPDX-License-Identifier: MIT */
/* The command that `run` counts, as a process. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "common/util.h"

struct child {
	pid_t pid; /* 0 once it has been reaped */
	int channel;
	int wait_status;
};

/*
 * Forks a process that sleeps until child_release(). From here on signals are held, for
 * child_wait() to pass on. All of these complain if they fail.
 */
int child_start(struct child *child, char **command, bool adopt_orphans);

/* Lets it exec. If that fails, returns the exit status that a shell would give: 126 or 127. */
int child_release(struct child *child, const char *name);

/* With `for_all`, goes on until the orphans have ended too, or a signal arrives. */
void child_wait(struct child *child, bool for_all);

/* Ends a child that was never released. */
void child_abandon(struct child *child);

/* 128 plus the signal's number, if one ended it. */
int child_exit_status(const struct child *child);

/* A shell ends its loop at Ctrl-C only if the command died of it. Returns in any other case. */
void child_imitate_interrupt(const struct child *child);
