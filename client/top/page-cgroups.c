/* SPDX-License-Identifier: MIT */
/* top's main page. */
#include "names/group-name.h"
#include "top/grid.h"
#include "top/sparkline.h"
#include "util/shorten.h"
#include "util/terminal.h"

#define NAME_WIDTH_MIN 24
#define NAME_WIDTH_WANTED 36 /* that of a pod, in a tree */
#define TREND_WIDTH_MIN 8

struct page {
	const struct top *top;
	struct grid grid;
	int name_width, trend_width;
	int y;
};

size_t cgroups_trend_width(void)
{
	return (size_t)MAX(TREND_WIDTH_MIN, MIN(COLS / 10, TREND_MARKS));
}

static struct page plan_page(const struct top *top)
{
	int trend_width = (int)cgroups_trend_width();
	int name_width = COLS < 80 ? NAME_WIDTH_MIN : MAX(NAME_WIDTH_WANTED, COLS / 3);
	struct grid grid = grid_plan(top, header_height(top) + 1, name_width + 1 + trend_width);

	return (struct page){ top, grid, grid.x - trend_width - 1, trend_width,
			      grid.heading_y + 1 };
}

/* The timeline says as much of the whole host as its rows would in the first four columns. */
static int count_sums(const struct page *page)
{
	const struct top *top = page->top;

	if (header_height(top) > 1 && grid_has_only_tasks(&page->grid))
		return 0;
	return 2 + output_columns_any_counted(&top->columns,
					      cgperf_snapshot_unattributed(top->source.shown));
}

int cgroups_body_y(const struct top *top)
{
	struct page page = plan_page(top);

	return page.y + count_sums(&page);
}

static void draw_trend(const struct page *page, uint64_t id)
{
	double values[TREND_MARKS];
	char text[SPARKLINE_SIZE];

	trends_get(&page->top->trends, id, values, (size_t)page->trend_width);
	screen_right(page->y, page->name_width, page->trend_width + 1, "%s",
		     sparkline(values, (size_t)page->trend_width, text));
}

static void draw_sums(struct page *page)
{
	const struct cgperf_snapshot *snapshot = page->top->source.shown;
	const struct {
		const char *name;
		const struct cgperf_row *row;
		int id;
	} sums[] = {
		{ "system", cgperf_snapshot_system(snapshot), TREND_SYSTEM },
		{ "idle", cgperf_snapshot_idle(snapshot), TREND_IDLE },
		{ "unattributed", cgperf_snapshot_unattributed(snapshot), TREND_UNATTRIBUTED },
	};

	for (int i = 0, count = count_sums(page); i < count; i++, page->y++) {
		screen_style(STYLE_STRONG);
		screen_left(page->y, 0, page->name_width, "%s", sums[i].name);
		grid_draw_row(&page->grid, page->y, sums[i].row, STYLE_STRONG);
		screen_style(STYLE_TREND);
		draw_trend(page, (uint64_t)sums[i].id);
	}
}

char *line_name(const struct top *top, const struct line *line)
{
	const struct entry *entry = line->entry;
	char name[SHORT_NAME_SIZE];

	if (cgperf_snapshot_group_by(top->source.shown, 0))
		return terminal_format("%s", group_name(entry->row, top->source.shown, name));
	return top->full_names ? terminal_format("%s", cgperf_row_cgroup(entry->row))
			       : entry_short_name(entry, true);
}

/* Below "shop/checkout", its container is just "api". */
static char *name_in_tree(const struct top *top, const struct entry *entry)
{
	auto_free char *name = NULL, *above = NULL;
	const char *rest;

	if (top->full_names)
		return terminal_format("%s", entry->tail);
	name = entry_short_name(entry, false);
	above = entry->parent ? entry_short_name(entry->parent, true) : NULL;
	rest = name && above ? skip_prefix(name, above) : NULL;
	return rest && *rest == '/' ? strdup(rest + 1) : TAKE(name);
}

/* The name gives way to what follows it. */
static void draw_name(const struct page *page, const struct line *line, bool selected)
{
	const struct top *top = page->top;
	const struct cgperf_row *row = line->entry->row;
	bool in_tree = top->source.frame.choices.layout.tree && *cgperf_row_cgroup(row);
	auto_free char *name = in_tree ? name_in_tree(top, line->entry) : line_name(top, line);
	char buffer[BRANCH_SIZE], notes[2 * NUMBER_SIZE], hidden[NUMBER_SIZE] = "";
	const char *branch =
		entry_branch(line->entry, (size_t)MAX(page->name_width, 0) / 4, buffer);
	int x = (int)terminal_width(branch), room;
	auto_free char *shown = NULL;

	if (line->hidden)
		snprintf(hidden, sizeof(hidden), " +%zu", line->hidden);
	snprintf(notes, sizeof(notes), "%s%s%s%s%s", row_is_sandbox(row) ? " (sandbox)" : "",
		 top->choices.own && cgperf_row_cut_off(row) ? " (subtree)" : "",
		 cgperf_row_removed(row) ? " (removed)" : "",
		 cgperf_row_folded(row) ? " (+untracked)" : "", hidden);
	room = MAX(page->name_width - x - (int)strlen(notes), (page->name_width - x) / 2);
	shown = name ? terminal_shorten(name, (size_t)MAX(room, 1)) : NULL;
	screen_style(selected ? STYLE_SELECTED : STYLE_PLAIN);
	screen_left(page->y, 0, page->name_width, "%s%s", branch, shown ?: "");
	x += (int)terminal_width(shown ?: "");
	screen_style(selected ? STYLE_SELECTED : STYLE_FAINT);
	screen_left(page->y, x, page->name_width - x, "%s", notes);
}

static void draw_line(const struct page *page, const struct line *line, bool selected)
{
	draw_name(page, line, selected);
	grid_draw_row(&page->grid, page->y, line->entry->row,
		      selected ? STYLE_SELECTED : STYLE_PLAIN);
	screen_style(selected ? STYLE_SELECTED : STYLE_TREND);
	draw_trend(page, subject_id(line->entry->row));
}

static void draw_choices(const struct top *top, int y)
{
	const struct choices *choices = &top->choices;
	const struct frame *frame = &top->source.frame;
	const char *counts = choices->own ? ", own counts" : ", subtree counts";
	char what[NUMBER_SIZE] = "groups", folded[NUMBER_SIZE] = "";

	if (frame->line_count < frame->row_count)
		snprintf(folded, sizeof(folded), " (%zu folded)",
			 frame->row_count - frame->line_count);
	if (cgperf_snapshot_group_by(top->source.shown, 0))
		counts = top->source.options->value[FLAG_DEPTH] ? ", without what ran below --depth"
								: "";
	else
		snprintf(what, sizeof(what), "cgroups%.20s, %s", folded,
			 choices->layout.tree ? "tree" : "list");
	screen_style(STYLE_PLAIN);
	screen_left(y, 0, COLS, "%zu%s %s%s, by %s%s%s%s", frame->row_count,
		    choices->only_active ? " active" : "", what, counts,
		    top->by_load ? "load"
		    : top->sort	 ? top->sort->key
				 : "name",
		    choices->layout.rising ? " rising" : "", *choices->search ? ", matching " : "",
		    choices->search);
}

static void draw_headings(const struct page *page)
{
	double skew = cgperf_snapshot_skew(page->top->source.shown);
	int y = page->grid.heading_y;
	char heading[SHORT_NAME_SIZE];

	screen_style(STYLE_HEADING);
	screen_left(y, 0, page->name_width, "%s",
		    subject_heading(page->top->source.shown, heading));
	screen_right(y, page->name_width, page->trend_width + 1, "TREND");
	grid_draw_headings(&page->grid);
	screen_style(STYLE_ALERT);
	if (skew != 0)
		screen_left(y, 0, page->name_width, "counters missed %.1f%% of CPU time",
			    100 * skew);
}

void draw_cgroups(const struct top *top)
{
	const struct cursor *cursor = &top->cgroups;
	struct page page = plan_page(top);

	draw_choices(top, header_height(top));
	draw_headings(&page);
	draw_sums(&page);
	for (size_t i = cursor->first_line; page.y < LINES - 1; i++, page.y++) {
		const struct line *line = frame_line(&top->source.frame, i);

		if (line)
			draw_line(&page, line, i == cursor->line);
	}
}
