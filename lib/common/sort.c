/* SPDX-License-Identifier: MIT */
#include "common/sort.h"

#include <errno.h>

#include "common/util.h"

#define COMPARE_COST 60

void sort_clear(struct sort *sort)
{
	free(sort->merged);
	*sort = (struct sort){ 0 };
}

static int merge(struct sort *sort, void **items, size_t count, sort_compare compare,
		 const void *userdata, int64_t *budget)
{
	void **left = items + sort->start, **right = left + sort->width;
	size_t right_count = MIN(sort->width, count - sort->start - sort->width);

	if (!budget_spend(budget, COMPARE_COST))
		return -EAGAIN;
	if (compare(right[-1], right[0], userdata) <= 0)
		return 0;
	if (!sort->merged && !(sort->merged = reallocarray(NULL, count, sizeof(void *))))
		return -ENOMEM;
	do {
		void **next = &sort->merged[sort->left + sort->right];

		if (sort->right < right_count &&
		    compare(left[sort->left], right[sort->right], userdata) > 0)
			*next = right[sort->right++];
		else
			*next = left[sort->left++];
	} while (sort->left < sort->width && budget_spend(budget, COMPARE_COST));
	if (sort->left < sort->width)
		return -EAGAIN;
	memcpy(left, sort->merged, (sort->left + sort->right) * sizeof(void *));
	sort->left = sort->right = 0;
	return 0;
}

int sort_step(struct sort *sort, void *pointers, size_t count, sort_compare compare,
	      const void *userdata, int64_t *budget)
{
	for (sort->width = sort->width ?: 1; sort->width < count; sort->width *= 2) {
		for (; sort->start + sort->width < count; sort->start += 2 * sort->width) {
			int r = merge(sort, pointers, count, compare, userdata, budget);

			if (r < 0)
				return r;
		}
		sort->start = 0;
	}
	sort_clear(sort);
	return 0;
}
