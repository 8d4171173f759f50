/* SPDX-License-Identifier: MIT */
/*
 * What all the charts have: axes, gaps, episodes, and a tip for each step.
 *
 * Only the drawing is stretched to the width of the screen. Text is placed by percentages, and so
 * keeps its size.
 */
#pragma once

#include "report/page.h"

#define PLOT_WIDTH 10000
#define PLOT_HEIGHT 1000

struct plot {
	struct page *page;
	double top; /* of the axis of values */
};

/* Leaves an <svg> open, whose coordinates plot_x() and plot_y() give. */
void plot_begin(struct plot *plot, struct page *page, const char *title, double peak);
int plot_x(const struct plot *plot, double time);
int plot_y(const struct plot *plot, double value);

/* Hatches the gaps, and the steps that lack `measure`. Returns whether there are any. */
bool plot_end_drawing(struct plot *plot, enum measure measure);

/* Then for each step in turn, a tip that is open for its lines. */
void plot_begin_tip(struct plot *plot, size_t step);
void plot_end_tip(struct plot *plot);
/* Leaves the legend open for its <li>. */
void plot_begin_legend(struct plot *plot);
void plot_end(struct plot *plot, bool has_hatching);
