/* SPDX-License-Identifier: MIT */
#include "unit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

/* SplitMix64. */
uint64_t random_u64(void)
{
	uint64_t z = state += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
	return z ^ (z >> 31);
}

uint64_t random_below(uint64_t bound)
{
	return random_u64() % bound;
}

int main(void)
{
	const char *seed = getenv("CGPERF_TEST_SEED");
	Suite *suite = suite_create(program_invocation_short_name);
	TCase *tests = tcase_create("all");
	SRunner *runner;
	int failed;

	if (seed)
		state = strtoull(seed, NULL, 0);
	printf("CGPERF_TEST_SEED=%" PRIu64 "\n", state);
	fflush(stdout);

	tcase_set_timeout(tests, 120);
	add_tests(tests);
	suite_add_tcase(suite, tests);
	runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
