/* SPDX-License-Identifier: MIT */
#include <semaphore.h>
#include <stdatomic.h>

#include "../support/unit.h"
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

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_job_is_done_once_before_it_returns, 0, 2);
	tcase_add_test(tests, a_job_that_waits_holds_up_no_other);
}
