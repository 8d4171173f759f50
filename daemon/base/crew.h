/* SPDX-License-Identifier: MIT */
/* Threads that share out a list of short jobs which mostly wait, such as for another CPU. */
#pragma once

#include "common/util.h"

/* A thread is worth waking for this many jobs. */
#define CREW_JOBS_PER_THREAD 8
#define CREW_THREADS_MAX 15

/* It starts its threads when it needs them. They have the privileges of the one who calls it. */
struct crew *crew_new(const char *name);
void crew_free(struct crew *crew);

typedef void (*crew_job)(void *userdata, size_t index);

/*
 * Calls `job` for each index below `count`, and returns when all are done. The caller takes jobs
 * too, and so waits for no thread that has not begun one. It does them all if it has no crew, or if
 * sharing has not lately saved a third of the time.
 */
void crew_run(struct crew *crew, size_t count, crew_job job, void *userdata);
