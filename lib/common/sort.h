/* SPDX-License-Identifier: MIT */
/* A stable sort of pointers, in steps. It is quick on what is nearly in order. */
#pragma once

#include <stddef.h>

#include "common/budget.h"

/* Start from zeros. It is all zeros again once the items are sorted. */
struct sort {
	size_t width, start; /* of the two runs being merged */
	size_t left, right;  /* how many have been taken from each */
	void **merged;
};

typedef int (*sort_compare)(const void *a, const void *b, const void *userdata);

/* Between steps, the array still has each of its pointers once. */
int sort_step(struct sort *sort, void *pointers, size_t count, sort_compare compare,
	      const void *userdata, int64_t *budget);
void sort_clear(struct sort *sort);
