/* SPDX-License-Identifier: MIT */
#include "output/process-list.h"

struct order {
	const struct output_column *sort;
	bool rising;
};

static int compare_processes(const void *left, const void *right, void *userdata)
{
	const struct cgperf_process *a = *(const struct cgperf_process *const *)left;
	const struct cgperf_process *b = *(const struct cgperf_process *const *)right;
	const struct order *order = userdata;
	int r = 0;

	if (order->sort)
		r = compare_values(output_column_value(order->sort, cgperf_process_row(a)),
				   output_column_value(order->sort, cgperf_process_row(b)),
				   order->rising);
	return r ?: compare_values(cgperf_process_pid(a), cgperf_process_pid(b), true);
}

const struct cgperf_process **sort_processes(const struct cgperf_processes *processes,
					     const struct output_column *sort, bool rising)
{
	size_t count = cgperf_processes_count(processes), size = sizeof(struct cgperf_process *);
	const struct cgperf_process **sorted = calloc(count + 1, size);

	if (!sorted)
		return NULL;
	for (size_t i = 0; i < count; i++)
		sorted[i] = cgperf_processes_at(processes, i);
	qsort_r(sorted, count, size, compare_processes, &(struct order){ sort, rising });
	return sorted;
}
