/* SPDX-License-Identifier: MIT */
/* The page that Enter opens. */
#include "top/grid.h"
#include "util/path.h"
#include "views/process-list.h"

#define NUMBERS_FORMAT "%7s %7s %7s "
#define NUMBERS_WIDTH 24
#define COMMAND_WIDTH 16

/* The history keeps no count of threads, so there that column says how many exited. */
static const char *describe_state(const struct cgperf_process *process, bool past,
				  char text[NUMBER_SIZE])
{
	if (past)
		return cgperf_process_exits(process)
			       ? format_count((double)cgperf_process_exits(process), text)
			       : "";
	return cgperf_process_exited(process) ? "exited"
					      : format_count(cgperf_process_threads(process), text);
}

static void draw_process(const struct grid *grid, int y, const struct cgperf_process *process,
			 const struct process_view *view, enum style style)
{
	const struct cgperf_row *row = cgperf_process_row(process);
	const char *path = cgperf_row_cgroup(row),
		   *place = path_below(path, process_view_cgroup(view));
	char pid[NUMBER_SIZE], ppid[NUMBER_SIZE], state[NUMBER_SIZE], name[SHORT_NAME_SIZE];

	if (short_name_extent(row) > strlen(process_view_cgroup(view)) &&
	    *short_name_with_tail(row, name))
		place = name;
	screen_style(style);
	screen_left(y, 0, grid->x, NUMBERS_FORMAT "%s%s%s", format_pid(process, false, pid),
		    format_pid(process, true, ppid), describe_state(process, view->seq, state),
		    cgperf_process_comm(process), place ? " in " : "", place ?: "");
	grid_draw_row(grid, y, row, style);
}

static void draw_sum(const struct grid *grid, int y, const char *name, const struct cgperf_row *row)
{
	screen_style(STYLE_STRONG);
	screen_left(y, 0, grid->x, NUMBERS_FORMAT "%s", "", "", "", name);
	grid_draw_row(grid, y, row, STYLE_STRONG);
}

static void draw_list(struct top *top, const struct grid *grid)
{
	const struct cgperf_processes *processes = top->view.processes;
	auto_free const struct cgperf_process **list =
		sort_processes(processes, top->sort, top->choices.layout.rising);
	struct cursor *cursor = &top->processes;
	char all[NUMBER_SIZE];
	int y = grid->heading_y + 1;

	if (top->view.seq) {
		draw_sum(grid, y++, "all", cgperf_processes_subtree(processes));
		draw_sum(grid, y++, "not listed", cgperf_processes_rest(processes));
	} else {
		snprintf(all, sizeof(all), "all %zu", cgperf_processes_count(processes));
		draw_sum(grid, y++, all, cgperf_processes_subtree(processes));
	}
	cursor_place(cursor, list ? cgperf_processes_count(processes) : 0, y);
	for (size_t i = cursor->first_line; list && i < cursor->count && y < LINES - 1; i++)
		draw_process(grid, y++, list[i], &top->view,
			     i == cursor->line ? STYLE_SELECTED : STYLE_PLAIN);
}

void draw_processes(struct top *top)
{
	int y = header_height(top);
	struct grid grid = grid_plan(top, y + 1, MAX(NUMBERS_WIDTH + COMMAND_WIDTH, COLS / 3));

	screen_style(STYLE_PLAIN);
	screen_left(y, 0, COLS, "%s in %s",
		    top->view.seq	 ? "the busiest processes of this interval"
		    : top->columns.count ? "processes of the last second"
					 : "processes now",
		    top->full_names ? process_view_cgroup(&top->view) : top->subject_name);
	screen_style(STYLE_HEADING);
	screen_left(grid.heading_y, 0, grid.x, NUMBERS_FORMAT "COMMAND", "PID", "PPID",
		    top->view.seq ? "EXITED" : "THREADS");
	grid_draw_headings(&grid);
	if (top->view.processes)
		draw_list(top, &grid);
}
