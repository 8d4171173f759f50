/* SPDX-License-Identifier: MIT */
/* A thread for work that may block for any length of time. It does one job after another. */
#pragma once

#include <pthread.h>

#include "base/mailbox.h"

/* The first member of whatever is sent. */
struct job {
	struct message message;
	void (*run)(struct job *job);	       /* in the worker */
	void (*done)(struct message *message); /* afterwards, in the mailbox's thread */
	struct job *prev, *next;
};

/* Start from zeros. */
struct worker {
	struct mailbox *outbox; /* NULL until it has started */
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct job *jobs; /* the first is being run */
	bool ending;
};

int worker_start(struct worker *worker, const char *name, struct mailbox *outbox);
void worker_post(struct worker *worker, struct job *job);

/* Returns whether all its jobs were in the mailbox by that time, on the monotonic clock. */
bool worker_wait(struct worker *worker, uint64_t until_ns);

/* It must have no jobs. */
void worker_end(struct worker *worker);
