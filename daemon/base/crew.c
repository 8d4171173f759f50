/* SPDX-License-Identifier: MIT */
#include "base/crew.h"

#include "base/thread.h"

#define RUNS_PER_TRIAL 32

struct crew {
	const char *name;
	pthread_t threads[CREW_THREADS_MAX];
	size_t thread_count, runs;
	uint64_t alone_ns, shared_ns; /* for each job, lately; 0 until it is known */

	pthread_mutex_t lock;
	pthread_cond_t has_jobs, all_done;
	crew_job job;
	void *userdata;
	size_t count, taken, done;
	bool ending;
};

/* With the lock held. */
static void take_jobs(struct crew *crew)
{
	while (crew->taken < crew->count) {
		size_t index = crew->taken++;

		pthread_mutex_unlock(&crew->lock);
		crew->job(crew->userdata, index);
		pthread_mutex_lock(&crew->lock);
		if (++crew->done == crew->count)
			pthread_cond_signal(&crew->all_done);
	}
}

static void *work(void *userdata)
{
	struct crew *crew = userdata;

	pthread_mutex_lock(&crew->lock);
	while (take_jobs(crew), !crew->ending)
		pthread_cond_wait(&crew->has_jobs, &crew->lock);
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

static void run_alone(size_t count, crew_job job, void *userdata)
{
	for (size_t i = 0; i < count; i++)
		job(userdata, i);
}

static void run_shared(struct crew *crew, size_t count, crew_job job, void *userdata)
{
	size_t wanted = MIN(count / CREW_JOBS_PER_THREAD, CREW_THREADS_MAX);

	while (crew->thread_count < wanted &&
	       thread_start(&crew->threads[crew->thread_count], crew->name, work, crew) == 0)
		crew->thread_count++;

	pthread_mutex_lock(&crew->lock);
	crew->job = job;
	crew->userdata = userdata;
	crew->count = count;
	crew->taken = crew->done = 0;
	pthread_mutex_unlock(&crew->lock);
	while (wanted-- > 0)
		pthread_cond_signal(&crew->has_jobs);

	pthread_mutex_lock(&crew->lock);
	take_jobs(crew);
	while (crew->done < count)
		pthread_cond_wait(&crew->all_done, &crew->lock);
	pthread_mutex_unlock(&crew->lock);
}

/* Of the way that seems the slower. There are more at first, when runs are cold and mislead. */
static bool is_trial(size_t run)
{
	return run % RUNS_PER_TRIAL == 0 || (run > 2 && __builtin_popcountl(run) == 1);
}

/* Where threads are dear to wake, as on an emulator, they lose more than they gain. */
void crew_run(struct crew *crew, size_t count, crew_job job, void *userdata)
{
	uint64_t began_ns, took_ns, *usual_ns;
	bool shares;

	if (!crew || count < CREW_JOBS_PER_THREAD) {
		run_alone(count, job, userdata);
		return;
	}
	shares = (3 * crew->shared_ns <= 2 * crew->alone_ns) != is_trial(++crew->runs);
	began_ns = now_ns(CLOCK_MONOTONIC);
	if (shares)
		run_shared(crew, count, job, userdata);
	else
		run_alone(count, job, userdata);
	took_ns = 1 + (now_ns(CLOCK_MONOTONIC) - began_ns) / count;
	usual_ns = shares ? &crew->shared_ns : &crew->alone_ns;
	*usual_ns = *usual_ns ? MIN(took_ns, (3 * *usual_ns + took_ns) / 4) : took_ns;
}

struct crew *crew_new(const char *name)
{
	struct crew *crew = malloc(sizeof(*crew));

	if (crew)
		*crew = (struct crew){
			.name = name,
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.has_jobs = PTHREAD_COND_INITIALIZER,
			.all_done = PTHREAD_COND_INITIALIZER,
		};
	return crew;
}

void crew_free(struct crew *crew)
{
	if (!crew)
		return;
	pthread_mutex_lock(&crew->lock);
	crew->ending = true;
	pthread_cond_broadcast(&crew->has_jobs);
	pthread_mutex_unlock(&crew->lock);
	while (crew->thread_count > 0)
		pthread_join(crew->threads[--crew->thread_count], NULL);
	free(crew);
}
