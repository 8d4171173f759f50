/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "../../fixtures/unit.h"
#include "common/sort.h"
#include "common/util.h"

static size_t comparisons;

static int compare(const void *a, const void *b, UNUSED const void *userdata)
{
	comparisons++;
	return *(const int *)a - *(const int *)b;
}

START_TEST(it_is_stable_whatever_the_steps)
{
	for (int round = 0; round < 300; round++) {
		size_t count = random_below(200);
		int values[200], *items[200], r;
		struct sort sort = { 0 };

		for (size_t i = 0; i < count; i++) {
			values[i] = (int)random_below(20);
			items[i] = &values[i];
		}
		do {
			comparisons = 0;
			r = sort_step(&sort, items, count, compare, NULL,
				      &(int64_t){ 1 + (int64_t)random_below(600) });
			ck_assert_uint_le(comparisons, 20);
		} while (r == -EAGAIN);
		ck_assert_int_eq(r, 0);
		for (size_t i = 1; i < count; i++)
			ck_assert(*items[i - 1] < *items[i] ||
				  (*items[i - 1] == *items[i] && items[i - 1] < items[i]));
	}
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, it_is_stable_whatever_the_steps);
}
