/* SPDX-License-Identifier: MIT */
/* The columns of numbers at the right of a page: as many as fit, the sorted one among them. */
#pragma once

#include "top/screen.h"
#include "top/top.h"

struct grid {
	const struct output_columns *columns;
	const struct output_column *sort;
	bool by_load;
	uint64_t interval_ns;
	size_t first, end;
	int x;
	int heading_y; /* a long heading also takes the line before */
};

/* From line `y` on. Leaves at least `reserved` columns of the screen free at the left. */
struct grid grid_plan(const struct top *top, int y, int reserved);
/* Whether it has only the mean numbers of tasks, which say nothing of idle time. */
bool grid_has_only_tasks(const struct grid *grid);
void grid_draw_headings(const struct grid *grid);
void grid_draw_row(const struct grid *grid, int y, const struct cgperf_row *row, enum style style);

/* Scrolls so that the selected one of `count` lines shows, in a list that starts at screen line
 * `y`. */
void cursor_place(struct cursor *cursor, size_t count, int y);
