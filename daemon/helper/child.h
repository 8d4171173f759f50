/* SPDX-License-Identifier: MIT */
/* Processes that do, with less privilege, what could hang the helper or take it over. */
#pragma once

#include "common/util.h"

/*
 * Forks a process that calls `run` and exits. It has no descriptor but the standard ones and a
 * socket, whose other end is returned. It dumps no core, and ends when the calling thread does.
 */
int child_start(const char *name, void (*run)(int socket, void *userdata), void *userdata,
		pid_t *pid);

/* For a child that has changed its user, which undoes the last two. */
void child_end_with_parent(void);

#define CHILD_NOTES_SIZE 4096
#define CHILDREN_MAX 16

/* Children that replace one another. One that is stuck in the kernel stays, even when killed. */
struct succession {
	pid_t pids[CHILDREN_MAX];
	void *notes; /* shared by them all, zeros at first, and never read here */
};

/* Kills the earlier ones, and starts the next. Fails with -EBUSY if too many are stuck. */
int succession_next(struct succession *succession, const char *name,
		    void (*run)(int socket, void *userdata), void *userdata);

/* Kills them all, and waits only for a moment. */
void succession_end(struct succession *succession);
