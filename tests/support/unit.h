/* SPDX-License-Identifier: MIT */
/* The main() of every unit test, and seeded random numbers for property tests. */
#pragma once

#include <check.h>
#include <stdint.h>

/* Each test program defines this, and calls tcase_add_test() in it. */
void add_tests(TCase *tests);

/* Every test starts from the printed seed; CGPERF_TEST_SEED sets another. */
uint64_t random_u64(void);
uint64_t random_below(uint64_t bound);
