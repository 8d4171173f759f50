/* SPDX-License-Identifier: MIT */
#include "model/layout.h"

#include <errno.h>
#include <math.h>

#define PASS_COST 30 /* for each row */
#define ALSO_TURNS_MAX 16

bool id_list_has(const struct id_list *list, uint64_t id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return false;
}

int layout_begin(struct layout *layout, size_t count)
{
	layout->rows = calloc(count + 1, sizeof(*layout->rows));
	layout->window = calloc(count + 1, sizeof(struct layout_row *));
	layout->row_count = count;
	return layout->rows && layout->window ? 0 : -ENOMEM;
}

void layout_clear_at(struct layout *layout)
{
	free(layout->rows);
	free(layout->window);
	sort_clear(&layout->sort);
	*layout = (struct layout){ 0 };
}

/* What was not measured comes last, either way. */
static int compare_weights(const void *left, const void *right, const void *options)
{
	const struct layout_row *a = left, *b = right;
	int sign = ((const struct layout_options *)options)->rising ? 1 : -1;

	return !!isnan(a->weight) - !!isnan(b->weight)
		       ?: sign * COMPARE(a->weight, b->weight) ?: b->ran - a->ran;
}

static int sort_window(struct layout *layout, const struct layout_options *options, int64_t *budget)
{
	return sort_step(&layout->sort, layout->window, layout->window_count, compare_weights,
			 options, budget);
}

/* Returns how many rows are wanted then. */
static size_t want_ancestors(struct layout *layout)
{
	size_t count = 0;

	for (struct layout_row *row = layout->rows + layout->row_count; row-- > layout->rows;) {
		if (row->wanted && row->parent)
			row->parent->wanted = true;
		count += row->wanted;
	}
	return count;
}

static bool hides_children(const struct layout_row *row)
{
	return row->folded || row->starts_folded;
}

/* A row competes for a line with all that it stands for. */
static double weigh(const struct layout_row *row, struct layout_value value)
{
	return hides_children(row) ? value.shown : value.own;
}

static int list_candidates(struct layout *layout, const struct layout_options *options,
			   UNUSED int64_t *budget)
{
	bool all_fit;

	layout->wanted_count = want_ancestors(layout);
	all_fit = !options->tree || !options->fit || layout->wanted_count <= options->fit;
	for (struct layout_row *row = layout->rows; row < layout->rows + layout->row_count; row++) {
		const struct layout_row *parent = row->parent;

		row->folded = options->tree && id_list_has(&options->fold, row->id);
		row->unfolded = options->tree && id_list_has(&options->unfold, row->id);
		row->in_fold = parent && (parent->in_fold || parent->folded);
		row->in_auto_fold = parent && (parent->in_auto_fold || hides_children(parent));
		row->weight = weigh(row, row->sort);
		row->shown = all_fit && row->wanted && !row->in_fold;
		if (!all_fit && row->wanted && !row->in_auto_fold && row->weight > 0)
			layout->window[layout->window_count++] = row;
	}
	return 0;
}

/* How many lines it takes to show a row, with its ancestors. */
static size_t lines_needed(const struct layout_row *row)
{
	size_t count = 0;

	for (; row && !row->shown; row = row->parent)
		count++;
	return count;
}

static void show(struct layout_row *row)
{
	for (; row && !row->shown; row = row->parent)
		row->shown = true;
}

static struct layout_row *next_by_also(struct layout *layout)
{
	struct layout_row *best = NULL;

	for (size_t i = 0; i < layout->window_count; i++) {
		struct layout_row *row = layout->window[i];

		if (!row->had_turn && weigh(row, row->also) > (best ? weigh(best, best->also) : 0))
			best = row;
	}
	if (best)
		best->had_turn = true;
	return best;
}

/* It stops at the first that does not fit, so no hidden row is higher than one that was picked. */
static void fill_screen(struct layout *layout, uint64_t fit)
{
	for (size_t turn = 0, next = 0, used = 0; next < layout->window_count; turn++) {
		bool is_also = turn % 3 == 1 && turn / 3 < ALSO_TURNS_MAX;
		struct layout_row *row = is_also ? next_by_also(layout) : layout->window[next++];

		used += lines_needed(row);
		if (turn > 0 && used > fit)
			return;
		show(row);
	}
}

/* These come on top of those that fit, so that a key moves no other row off the screen. */
static bool is_asked_for(const struct layout_row *row, const struct layout_options *options)
{
	return !row->parent || row->parent->unfolded || row->folded || row->unfolded ||
	       (options->selected && row->id == options->selected);
}

static int choose_lines(struct layout *layout, const struct layout_options *options,
			UNUSED int64_t *budget)
{
	struct layout_row *end = layout->rows + layout->row_count;

	fill_screen(layout, options->fit);
	for (struct layout_row *row = layout->rows; row < end; row++)
		if (row->wanted && !row->in_fold && is_asked_for(row, options))
			show(row);
	for (struct layout_row *row = end; row-- > layout->rows;)
		if (row->wanted && !row->shown)
			row->parent->place.hidden += 1 + row->place.hidden;
	layout->window_count = 0;
	for (struct layout_row *row = layout->rows; row < end; row++) {
		row->weight = row->sort.shown;
		if (row->shown)
			layout->window[layout->window_count++] = row;
	}
	return 0;
}

/* Siblings keep the order that they have in `window`. */
static int number_lines(struct layout *layout, UNUSED const struct layout_options *options,
			UNUSED int64_t *budget)
{
	struct layout_row *row = NULL;

	for (size_t i = layout->window_count; i-- > 0;) {
		struct layout_row *line = layout->window[i];
		struct layout_row **first = line->parent ? &line->parent->first_child : &row;

		line->next_sibling = *first;
		line->place.last = !*first;
		*first = line;
	}
	while (row) {
		row->place.line = (uint32_t)layout->line_count;
		layout->window[layout->line_count++] = row;
		if (row->first_child) {
			row = row->first_child;
			continue;
		}
		while (row->place.last && row->parent)
			row = row->parent;
		row = row->next_sibling;
	}
	return 0;
}

/* A window that would reach past the last line ends there. */
static size_t first_line(const struct layout *layout, const struct layout_options *options,
			 size_t count)
{
	uint64_t first = options->skip;

	for (size_t line = 0; options->selected && line < layout->line_count; line++)
		if (layout->window[line]->id == options->selected &&
		    (line < first || line - first >= count))
			first = line - MIN(line, count / 2);
	return MIN(first, layout->line_count - count);
}

static int cut_window(struct layout *layout, const struct layout_options *options,
		      UNUSED int64_t *budget)
{
	size_t count = MIN(options->lines, layout->line_count), above = 0;
	size_t first = first_line(layout, options, count);
	struct layout_row *parent = count ? layout->window[first]->parent : NULL;

	for (const struct layout_row *row = parent; row; row = row->parent)
		above++;
	memmove(layout->window + above, layout->window + first,
		count * sizeof(struct layout_row *));
	layout->window_count = above + count;
	for (; parent; parent = parent->parent)
		layout->window[--above] = parent;
	return 0;
}

int layout_step(struct layout *layout, const struct layout_options *options, int64_t *budget)
{
	static typeof(layout_step) *const phases[] = {
		list_candidates, sort_window, choose_lines, sort_window, number_lines, cut_window,
	};

	for (; layout->phase < (int)ARRAY_SIZE(phases); layout->phase++) {
		int r = *budget > 0 ? phases[layout->phase](layout, options, budget) : -EAGAIN;

		if (r < 0)
			return r;
		*budget -= PASS_COST * (int64_t)layout->row_count;
	}
	return 0;
}
