/* SPDX-License-Identifier: MIT */
/* Which workloads waited for a CPU behind which. */
#pragma once

#include "report/series.h"

#define MATRIX_ROWS 10
#define MATRIX_COLUMNS 6

/* One workload's waits, by who held the CPU. A neighbour is any other workload. */
struct waiter {
	double behind_ns[HOLDERS];
};

struct matrix {
	struct waiter *waiters;				/* one for each workload */
	int rows[MATRIX_ROWS], columns[MATRIX_COLUMNS]; /* those who waited, and who held */
	size_t row_count, column_count;
	double ns[MATRIX_ROWS][MATRIX_COLUMNS];
};

/* `waits` may be NULL. */
int matrix_make(struct matrix *matrix, const struct workloads *workloads,
		const struct cgperf_waits *waits);
void matrix_clear(struct matrix *matrix);
