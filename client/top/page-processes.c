/* SPDX-License-Identifier: MIT */
/* The page that Enter opens. */
#include "output/process-list.h"
#include "top/grid.h"

#define NUMBERS_FORMAT "%7s %7s %7s "
#define NUMBERS_WIDTH 24
#define COMMAND_WIDTH 16

static void draw_process(const struct grid *grid, int y, const struct cgperf_process *process,
			 const char *cgroup, enum style style)
{
	const struct cgperf_row *row = cgperf_process_row(process);
	const char *below = skip_prefix(cgperf_row_cgroup(row), cgroup) ?: "";
	char threads[NUMBER_SIZE] = "exited";

	if (!cgperf_process_exited(process))
		snprintf(threads, sizeof(threads), "%u", cgperf_process_threads(process));
	screen_style(style);
	screen_left(y, 0, grid->x, "%7d %7d %7s %s%s%s", cgperf_process_pid(process),
		    cgperf_process_ppid(process), threads, cgperf_process_comm(process),
		    *below ? " in " : "", below + (*below == '/'));
	grid_draw_row(grid, y, row, style);
}

static void draw_list(struct top *top, const struct grid *grid)
{
	const struct cgperf_processes *processes = top->view.processes;
	auto_free const struct cgperf_process **list =
		sort_processes(processes, top->sort, top->rising);
	struct cursor *cursor = &top->processes;
	int y = GRID_BODY_Y;

	screen_style(STYLE_STRONG);
	screen_left(y, 0, grid->x, NUMBERS_FORMAT "all %zu", "", "", "",
		    cgperf_processes_count(processes));
	grid_draw_row(grid, y++, cgperf_processes_subtree(processes), STYLE_STRONG);
	cursor_place(cursor, list ? cgperf_processes_count(processes) : 0, y);
	for (size_t i = cursor->first_line; list && i < cursor->count && y < LINES - 1; i++)
		draw_process(grid, y++, list[i], process_view_cgroup(&top->view),
			     i == cursor->line ? STYLE_SELECTED : STYLE_PLAIN);
}

void draw_processes(struct top *top)
{
	struct grid grid = grid_plan(top, MAX(NUMBERS_WIDTH + COMMAND_WIDTH, COLS / 3));

	/* They have no history: whatever interval top was showing, these are of the present. */
	screen_style(STYLE_PLAIN);
	screen_left(1, 0, COLS, "processes %s in %s",
		    top->columns.count ? "of the last second" : "now",
		    process_view_cgroup(&top->view));
	screen_style(STYLE_HEADING);
	screen_left(GRID_HEADING_Y + 1, 0, grid.x, NUMBERS_FORMAT "COMMAND", "PID", "PPID",
		    "THREADS");
	grid_draw_headings(&grid);
	if (top->view.processes)
		draw_list(top, &grid);
}
