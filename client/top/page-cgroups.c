/* SPDX-License-Identifier: MIT */
/* top's main page. */
#include <math.h>

#include "names/group-name.h"
#include "top/grid.h"
#include "top/sparkline.h"
#include "util/terminal.h"

#define NAME_WIDTH_MIN 24
#define TREND_WIDTH_MIN 8

typedef const struct cgperf_row *(*sum_getter)(const struct cgperf_snapshot *snapshot);

struct page {
	const struct top *top;
	struct grid grid;
	int name_width, trend_width;
	int y;
};

/* Rows seldom move far between intervals, so the search starts where this one is now. */
static const struct cgperf_row *find_earlier(const struct cgperf_snapshot *snapshot,
					     const struct cgperf_row *row, size_t index)
{
	size_t count = snapshot_subject_count(snapshot);
	uint64_t id = subject_id(row);

	for (size_t distance = 0; distance <= MAX(index, count); distance++) {
		const struct cgperf_row *near[] = { snapshot_subject(snapshot, index + distance),
						    snapshot_subject(snapshot, index - distance) };

		for (size_t i = 0; i < ARRAY_SIZE(near); i++)
			if (near[i] && subject_id(near[i]) == id)
				return near[i];
	}
	return NULL;
}

/* Of `entry`, or else of the row that `sum` gives. */
static void draw_trend(const struct page *page, const struct entry *entry, sum_getter sum)
{
	const struct top *top = page->top;
	size_t count = (size_t)page->trend_width;
	double values[TIMELINE_FRAMES];
	char text[SPARKLINE_SIZE];

	for (size_t age = 0; age < count; age++) {
		const struct cgperf_snapshot *frame = top->timeline.frames[age];
		const struct cgperf_row *row = NULL;

		if (frame && entry)
			row = find_earlier(frame, entry->row,
					   (size_t)(entry - top->outline.entries));
		else if (frame)
			row = sum(frame);
		values[count - 1 - age] =
			row && top->sort ? output_column_value(top->sort, row) : NAN;
	}
	screen_right(page->y, page->name_width, page->trend_width + 1, "%s",
		     sparkline(values, count, text));
}

static void draw_sum(struct page *page, const char *name, sum_getter sum)
{
	screen_style(STYLE_STRONG);
	screen_left(page->y, 0, page->name_width, "%s", name);
	grid_draw_row(&page->grid, page->y, sum(page->top->timeline.frames[0]), STYLE_STRONG);
	screen_style(STYLE_TREND);
	draw_trend(page, NULL, sum);
	page->y++;
}

/* Of a long path, the end says more than the start. */
static const char *shorten_path(const char *path, size_t width)
{
	const char *next;

	while (terminal_width(path) + 1 > width && *path && (next = strchr(path + 1, '/')))
		path = next;
	return path;
}

static void draw_name(const struct page *page, const struct entry *entry)
{
	const struct top *top = page->top;
	const char *path = top->flat ? cgperf_row_cgroup(entry->row) : entry->tail;
	auto_free char *name =
		top->full_names ? terminal_format("%s", path) : entry_short_name(entry, top->flat);
	size_t width = (size_t)MAX(page->name_width, 0);
	const char *shown = name ?: "";
	char buffer[BRANCH_SIZE];

	if (top->flat && terminal_width(shown) > width)
		shown = shorten_path(shown, width);
	screen_left(page->y, 0, page->name_width, "%s%s%s%s%s%s%s",
		    entry_branch(entry, width / 4, buffer),
		    name && shown != name ? (locale_is_utf8() ? "…" : "<") : "", shown,
		    row_is_sandbox(entry->row) ? " (sandbox)" : "",
		    top->own && cgperf_row_cut_off(entry->row) ? " (subtree)" : "",
		    cgperf_row_removed(entry->row) ? " (removed)" : "",
		    cgperf_row_folded(entry->row) ? " (+folded)" : "");
}

static void draw_cgroup(struct page *page, const struct entry *entry, bool selected)
{
	const struct cgperf_snapshot *frame = page->top->timeline.frames[0];
	enum style style = selected ? STYLE_SELECTED : STYLE_PLAIN;
	char name[SHORT_NAME_SIZE];

	screen_style(style);
	if (cgperf_snapshot_group_by(frame, 0))
		screen_left(page->y, 0, page->name_width, "%s",
			    group_name(entry->row, frame, name));
	else
		draw_name(page, entry);
	grid_draw_row(&page->grid, page->y, entry->row, style);
	screen_style(selected ? STYLE_SELECTED : STYLE_TREND);
	draw_trend(page, entry, NULL);
	page->y++;
}

static void draw_choices(const struct top *top)
{
	char what[NUMBER_SIZE] = "groups";

	if (!cgperf_snapshot_group_by(top->timeline.frames[0], 0))
		snprintf(what, sizeof(what), "cgroups, %s, %s counts", top->flat ? "list" : "tree",
			 top->own ? "own" : "subtree");
	screen_style(STYLE_PLAIN);
	screen_left(1, 0, COLS, "%zu%s %s, by %s%s%s%s", top->outline.count,
		    top->only_active ? " active" : "", what, top->sort ? top->sort->key : "name",
		    top->rising ? " rising" : "", *top->search ? ", matching " : "", top->search);
}

static void draw_losses(const struct page *page)
{
	double skew = cgperf_snapshot_skew(page->top->timeline.frames[0]);

	screen_style(STYLE_ALERT);
	if (skew != 0)
		screen_left(GRID_HEADING_Y, 0, page->grid.x, "counters missed %.1f%% of CPU time",
			    100 * skew);
}

void draw_cgroups(struct top *top)
{
	int trend_width = MAX(TREND_WIDTH_MIN, MIN(COLS / 10, TIMELINE_FRAMES));
	struct grid grid = grid_plan(top, MAX(NAME_WIDTH_MIN, COLS / 4) + 1 + trend_width);
	struct page page = { top, grid, grid.x - trend_width - 1, trend_width, GRID_BODY_Y };
	struct cursor *cursor = &top->cgroups;
	char heading[SHORT_NAME_SIZE];

	draw_choices(top);
	draw_losses(&page);
	screen_style(STYLE_HEADING);
	screen_left(GRID_HEADING_Y + 1, 0, page.name_width, "%s",
		    subject_heading(top->timeline.frames[0], heading));
	screen_right(GRID_HEADING_Y + 1, page.name_width, trend_width + 1, "TREND");
	grid_draw_headings(&grid);
	draw_sum(&page, "system", cgperf_snapshot_system);
	draw_sum(&page, "idle", cgperf_snapshot_idle);
	if (output_columns_any_counted(&top->columns,
				       cgperf_snapshot_unattributed(top->timeline.frames[0])))
		draw_sum(&page, "unattributed", cgperf_snapshot_unattributed);

	cursor_place(cursor, top->outline.count, page.y);
	for (size_t i = cursor->first_line; i < cursor->count && page.y < LINES - 1; i++)
		draw_cgroup(&page, top->outline.lines[i], i == cursor->line);
}
