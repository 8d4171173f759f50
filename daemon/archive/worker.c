/* SPDX-License-Identifier: MIT */
#include "archive/worker.h"

#include "base/thread.h"
#include "common/hash.h"

static void *work(void *userdata)
{
	struct worker *worker = userdata;

	pthread_mutex_lock(&worker->lock);
	while (!worker->ending) {
		struct job *job = worker->jobs;

		if (!job) {
			pthread_cond_wait(&worker->changed, &worker->lock);
			continue;
		}
		pthread_mutex_unlock(&worker->lock);
		job->run(job);
		pthread_mutex_lock(&worker->lock);
		DL_DELETE(worker->jobs, job);
		mailbox_post(worker->outbox, &job->message, job->done);
		pthread_cond_broadcast(&worker->changed);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

int worker_start(struct worker *worker, const char *name, struct mailbox *outbox)
{
	int r;

	*worker = (struct worker){ outbox, .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	r = thread_start(&worker->thread, name, work, worker);
	if (r < 0)
		worker->outbox = NULL;
	return r;
}

void worker_post(struct worker *worker, struct job *job)
{
	pthread_mutex_lock(&worker->lock);
	DL_APPEND(worker->jobs, job);
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_broadcast(&worker->changed);
}

bool worker_wait(struct worker *worker, uint64_t until_ns)
{
	const struct timespec until = { (time_t)(until_ns / NS_PER_S),
					(long)(until_ns % NS_PER_S) };
	bool idle;

	pthread_mutex_lock(&worker->lock);
	while (worker->jobs && pthread_cond_clockwait(&worker->changed, &worker->lock,
						      CLOCK_MONOTONIC, &until) == 0)
		;
	idle = !worker->jobs;
	pthread_mutex_unlock(&worker->lock);
	return idle;
}

void worker_end(struct worker *worker)
{
	if (!worker->outbox)
		return;
	pthread_mutex_lock(&worker->lock);
	worker->ending = true;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
	pthread_join(worker->thread, NULL);
}
