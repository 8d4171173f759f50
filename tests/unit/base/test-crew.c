/* SPDX-License-Identifier: MIT */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "../../fixtures/unit.h"
#include "base/crew.h"

#define JOBS_MAX 300

static void count(void *runs, size_t index)
{
	((atomic_uint *)runs)[index]++;
}

START_TEST(each_job_is_done_once_before_it_returns)
{
	struct crew *crew = _i ? crew_new("test") : NULL;

	for (int round = 0; round < 500; round++) {
		atomic_uint runs[JOBS_MAX] = { 0 };
		size_t jobs = random_below(JOBS_MAX), right = 0;

		crew_run(crew, jobs, count, runs);
		for (size_t i = 0; i < JOBS_MAX; i++)
			right += runs[i] == (i < jobs);
		ck_assert_uint_eq(right, JOBS_MAX);
	}
	crew_free(crew);
}

static void wait_for_the_rest(void *done, size_t index)
{
	for (size_t i = 1; index == 0 && i < CREW_JOBS_PER_THREAD; i++)
		sem_wait(done);
	sem_post(done);
}

/* If they were done in turn, it would never end. */
START_TEST(a_job_that_waits_holds_up_no_other)
{
	struct crew *crew = crew_new("test");
	sem_t done;
	int left;

	sem_init(&done, 0, 0);
	crew_run(crew, CREW_JOBS_PER_THREAD, wait_for_the_rest, &done);
	sem_getvalue(&done, &left);
	ck_assert_int_eq(left, 1);
	crew_free(crew);
}

struct delays {
	pthread_t caller;
	unsigned own_us, others_us;
	atomic_uint by_others;
};

static void delay(void *userdata, UNUSED size_t index)
{
	struct delays *delays = userdata;
	bool own = pthread_equal(pthread_self(), delays->caller);

	delays->by_others += !own;
	usleep(own ? delays->own_us : delays->others_us);
}

/* Of some runs, in how many a thread helped. */
static int shared_runs(struct crew *crew, int runs, unsigned own_us, unsigned others_us)
{
	int shared = 0;

	while (runs-- > 0) {
		struct delays delays = { pthread_self(), own_us, others_us, 0 };

		crew_run(crew, (size_t)4 * CREW_JOBS_PER_THREAD, delay, &delays);
		shared += delays.by_others > 0;
	}
	return shared;
}

START_TEST(threads_are_used_only_while_they_save_time)
{
	struct crew *crew = crew_new("test");

	ck_assert_int_gt(shared_runs(crew, 10, 2000, 2000), 5);
	ck_assert_int_lt(shared_runs(crew, 10, 100, 300000), 5);
	crew_free(crew);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_job_is_done_once_before_it_returns, 0, 2);
	tcase_add_test(tests, a_job_that_waits_holds_up_no_other);
	tcase_add_test(tests, threads_are_used_only_while_they_save_time);
}
