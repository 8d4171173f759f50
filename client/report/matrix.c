/* SPDX-License-Identifier: MIT */
#include "report/matrix.h"

#include <errno.h>

#include "report/rank.h"

/* Waits behind neighbours choose the rows. Others only break ties, and fill up a short list. */
#define OTHER_WAITS_WEIGHT 0.01
/* Of the largest row or column. Less would only bury it in noise. */
#define SHARE_MIN 0.001

struct pairing {
	int waiter, neighbour; /* the latter is negative for any other holder */
	enum holder holder;
	double ns;
};

static struct pairing pair_up(const struct workloads *workloads, const struct cgperf_wait *wait)
{
	const char *behind = cgperf_wait_behind(wait);
	struct pairing pairing = { workloads_find(workloads, cgperf_wait_cgroup(wait)), -1,
				   streq(behind, "idle") ? HOLDER_IDLE : HOLDER_UNKNOWN,
				   (double)cgperf_wait_ns(wait) };
	int holder = behind[0] == '/' ? workloads_find(workloads, behind) : -1;

	if (holder >= 0)
		pairing.holder = holder == pairing.waiter ? HOLDER_ITSELF : HOLDER_NEIGHBOUR;
	if (pairing.holder == HOLDER_NEIGHBOUR)
		pairing.neighbour = holder;
	return pairing;
}

static void choose_rows(struct matrix *matrix, const struct pairing *pairings, size_t count,
			double *scores, size_t workloads)
{
	for (const struct pairing *at = pairings; at < pairings + count; at++) {
		if (at->waiter < 0)
			continue;
		matrix->waiters[at->waiter].behind_ns[at->holder] += at->ns;
		scores[at->waiter] += at->ns * (at->neighbour >= 0 ? 1 : OTHER_WAITS_WEIGHT);
	}
	matrix->row_count = take_several(scores, workloads, matrix->rows, MATRIX_ROWS, SHARE_MIN);
}

static void fill_columns(struct matrix *matrix, const struct pairing *pairings, size_t count,
			 double *scores, size_t workloads)
{
	for (const struct pairing *at = pairings; at < pairings + count; at++)
		if (at->neighbour >= 0 &&
		    place_among(matrix->rows, matrix->row_count, at->waiter) < matrix->row_count)
			scores[at->neighbour] += at->ns;
	matrix->column_count =
		take_several(scores, workloads, matrix->columns, MATRIX_COLUMNS, SHARE_MIN);

	for (const struct pairing *at = pairings; at < pairings + count; at++) {
		size_t row = place_among(matrix->rows, matrix->row_count, at->waiter);
		size_t column = place_among(matrix->columns, matrix->column_count, at->neighbour);

		if (row < matrix->row_count && column < matrix->column_count)
			matrix->ns[row][column] += at->ns;
	}
}

int matrix_make(struct matrix *matrix, const struct workloads *workloads,
		const struct cgperf_waits *waits)
{
	size_t count = waits ? cgperf_waits_count(waits) : 0;
	auto_free struct pairing *pairings = calloc(count + 1, sizeof(*pairings));
	auto_free double *scores = calloc(2 * workloads->count + 1, sizeof(*scores));

	matrix->waiters = calloc(workloads->count + 1, sizeof(*matrix->waiters));
	if (!pairings || !scores || !matrix->waiters)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		pairings[i] = pair_up(workloads, cgperf_waits_at(waits, i));
	choose_rows(matrix, pairings, count, scores, workloads->count);
	fill_columns(matrix, pairings, count, scores + workloads->count, workloads->count);
	return 0;
}

void matrix_clear(struct matrix *matrix)
{
	free(matrix->waiters);
	*matrix = (struct matrix){ 0 };
}
