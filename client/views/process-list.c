/* SPDX-License-Identifier: MIT */
#include "views/process-list.h"

#include <math.h>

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

const char *format_pid(const struct cgperf_process *process, bool parent, char text[NUMBER_SIZE])
{
	if (cgperf_process_gathered(process))
		return "-";
	snprintf(text, NUMBER_SIZE, "%d",
		 parent ? cgperf_process_ppid(process) : cgperf_process_pid(process));
	return text;
}

const char *format_exits(const struct cgperf_process *process, char text[NUMBER_SIZE])
{
	char count[NUMBER_SIZE];

	if (cgperf_process_exits(process) == 0)
		return "";
	if (!cgperf_process_gathered(process))
		return "exited";
	snprintf(text, NUMBER_SIZE, "%.20s exited",
		 format_count((double)cgperf_process_exits(process), count));
	return text;
}

double row_cpu_ns(const struct cgperf_row *row)
{
	uint64_t ns;

	return cgperf_row_count(row, CGPERF_DELTA, "cpu_clock", &ns) == 0 ? (double)ns : NAN;
}
