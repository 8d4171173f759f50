/* SPDX-License-Identifier: MIT */
/* Decides which columns and lines top shows, and in what order. */
#include "output/fit.h"
#include "top/grid.h"
#include "why/facts.h"

#define WINDOW_LINES_MAX 400 /* less than there are trends */

/* The screen scrolls to the sorted column, so the one that is sorted at first stays in front. */
static enum worth worth_of(const struct top *top, const struct output_column *column)
{
	if (!top->has_load && streq(column->key, "cpu_clock"))
		return WORTH_ESSENTIAL;
	return column_worth(column, &top->columns);
}

/* A screen has room for few columns, so those that say most go first. Equals keep their order. */
static void order_columns(struct top *top)
{
	struct output_column *items = top->columns.items;

	for (size_t i = 1; i < top->columns.count; i++)
		for (size_t at = i;
		     at > 0 && worth_of(top, &items[at]) > worth_of(top, &items[at - 1]); at--)
			SWAP(items[at], items[at - 1]);
}

static void drop_unsupported(struct output_columns *columns)
{
	size_t kept = 0;

	for (size_t i = 0; i < columns->count; i++)
		if (!columns->items[i].event ||
		    cgperf_event_status(columns->items[i].event) != CGPERF_UNSUPPORTED)
			columns->items[kept++] = columns->items[i];
	columns->count = kept;
}

static int choose_columns(struct top *top)
{
	const struct cgperf_snapshot *snapshot = top->source.shown;
	enum cgperf_count kind = top->choices.own && !cgperf_snapshot_group_by(snapshot, 0)
					 ? CGPERF_SELF
					 : CGPERF_DELTA;

	top->columns.count = 0;
	if (top->view.processes)
		return output_columns_add_process_events(&top->columns, top->view.processes);
	if (top->view.parameter)
		return 0;
	if (output_columns_add_metrics(&top->columns, snapshot, kind) < 0)
		return -ENOMEM;
	return output_columns_add_events(&top->columns, snapshot, kind, false);
}

static void add_term(struct sort_terms *terms, const char *key)
{
	snprintf(terms->keys[terms->count++], SORT_KEY_SIZE, "%s", key);
}

static struct sort_terms times_from(enum measure first, const struct output_columns *columns)
{
	struct sort_terms terms = { 0 };

	for (enum measure measure = first; measure < TIME_MEASURES; measure++)
		if (output_columns_find(columns, measure_infos[measure].key))
			add_term(&terms, measure_infos[measure].key);
	return terms;
}

/* A row's load is the time that its tasks ran or were held up. */
static struct sort_terms choose_sort(struct top *top)
{
	struct sort_terms terms = times_from(MEASURE_RAN, &top->columns);

	top->has_load = terms.count > 1 && !top->view.parameter;
	order_columns(top);
	top->sort = output_columns_find(&top->columns, top->choices.sort_key);
	top->by_load = !top->sort && top->has_load;
	if (top->by_load)
		return terms;
	top->sort = top->sort ?: output_columns_default_sort(&top->columns);
	terms = (struct sort_terms){ 0 };
	if (top->sort)
		add_term(&terms, top->sort->key);
	return terms;
}

static void adopt_selection(struct top *top)
{
	const struct line *line = frame_line(&top->source.frame, top->cgroups.line);

	if (!top->selecting)
		return;
	/* At the top it stays at the top, where the busiest row of a list is. */
	top->selected_id = line && top->cgroups.line > 0 ? subject_id(line->entry->row) : 0;
	top->selecting = !line;
}

/* The window reaches half a screen further each way, so that most keys need no request. */
static void choose_lines(struct top *top)
{
	struct layout_options *layout = &top->choices.layout;
	struct cursor *cursor = &top->cgroups;

	cursor_place(cursor, top->source.frame.line_count, cgroups_body_y(top));
	adopt_selection(top);
	layout->fit = top->all_unfolded ? 0 : cursor->page;
	layout->lines = MAX(MIN(2 * cursor->page, WINDOW_LINES_MAX), cursor->page);
	layout->skip =
		cursor->first_line - MIN(cursor->first_line, (layout->lines - cursor->page) / 2);
	layout->selected = top->choices.group_by ? 0 : top->selected_id;
}

int top_arrange(struct top *top)
{
	const struct source *source = &top->source;
	struct sort_terms sort;

	process_view_follow(&top->view, source->paused ? source->shown : NULL);
	if (choose_columns(top) < 0)
		return -ENOMEM;
	drop_unsupported(&top->columns);
	sort = choose_sort(top);
	timeline_place(&top->timeline, source, header_timeline_width());
	if (top->view.parameter || top->why.open || top->helping)
		return 0;
	top->choices.sort = sort;
	top->choices.also =
		times_from(top->by_load ? MEASURE_WAITED : TIME_MEASURES, &top->columns);
	choose_lines(top);
	trends_follow(&top->trends, source, top->cgroups.first_line,
		      top->cgroups.first_line + top->cgroups.page);
	return 0;
}

bool top_lacks_lines(const struct top *top)
{
	const struct frame *frame = &top->source.frame;
	const struct cursor *cursor = &top->cgroups;
	size_t end = MIN(cursor->first_line + cursor->page, frame->line_count);

	return !choices_agree(&top->choices, &frame->choices) ||
	       (end > 0 && (!frame_line(frame, cursor->first_line) || !frame_line(frame, end - 1)));
}

void top_follow_selection(struct top *top)
{
	const struct frame *frame = &top->source.frame;

	for (size_t i = 0; top->selected_id && i < frame->count; i++)
		if (subject_id(frame->lines[i].entry->row) == top->selected_id)
			top->cgroups.line = frame->first + i;
}

void top_fall_back(struct top *top)
{
	const struct frame *frame = &top->source.frame;
	struct cursor *cursor = &top->cgroups;
	size_t end = frame->first + frame->count;

	top->choices = frame->choices;
	cursor->line = MAX(MIN(cursor->line + 1, end), frame->first + 1) - 1;
	cursor->first_line =
		MAX(MIN(cursor->first_line, end - MIN(end, cursor->page)), frame->first);
}
