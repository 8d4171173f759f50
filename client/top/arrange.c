/* SPDX-License-Identifier: MIT */
/* Decides which columns and rows top shows, and in what order. */
#include "names/short-name.h"
#include "output/fit.h"
#include "top/top.h"

/* The screen scrolls to the sorted column, so the one that is sorted at first stays near the start.
 */
static enum worth worth_of(const struct output_column *column, const struct output_columns *columns)
{
	return streq(column->key, "cpu_clock") ? WORTH_ESSENTIAL : column_worth(column, columns);
}

/* A screen has room for few columns, so those that say most go first. Equals keep their order. */
static void order_columns(struct output_columns *columns)
{
	struct output_column *items = columns->items;

	for (size_t i = 1; i < columns->count; i++)
		for (size_t at = i;
		     at > 0 && worth_of(&items[at], columns) > worth_of(&items[at - 1], columns);
		     at--)
			SWAP(items[at], items[at - 1]);
}

static int choose_columns(struct top *top)
{
	const struct cgperf_snapshot *snapshot = top->timeline.frames[0];
	enum cgperf_count kind =
		top->own && !cgperf_snapshot_group_by(snapshot, 0) ? CGPERF_SELF : CGPERF_DELTA;

	top->columns.count = 0;
	if (top->view.processes)
		return output_columns_add_process_events(&top->columns, top->view.processes);
	if (top->view.parameter)
		return 0;
	if (output_columns_add_metrics(&top->columns, snapshot, kind) < 0)
		return -ENOMEM;
	return output_columns_add_events(&top->columns, snapshot, kind, false);
}

static bool matches(const struct cgperf_row *row, const char *search)
{
	char name[SHORT_NAME_SIZE];
	const char *label;

	for (size_t i = 0; (label = cgperf_row_label_name(row, i)); i++)
		if (strcasestr(cgperf_row_label(row, label), search))
			return true;
	return strcasestr(cgperf_row_cgroup(row), search) ||
	       strcasestr(short_name(row, NAME_PLAIN, name), search);
}

static bool is_wanted(const struct entry *entry, const void *userdata)
{
	const struct top *top = userdata;

	if (top->only_active && !output_columns_any_counted(&top->columns, entry->row))
		return false;
	return !*top->search || matches(entry->row, top->search);
}

/* A group has no id, so it gets the FNV-1a hash of its labels. */
uint64_t subject_id(const struct cgperf_row *row)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	const char *label;

	if (*cgperf_row_cgroup(row))
		return cgperf_row_id(row);
	for (size_t i = 0; (label = cgperf_row_label_name(row, i)); i++) {
		const char *const texts[] = { label, "=", cgperf_row_label(row, label), "\n" };

		for (size_t t = 0; t < ARRAY_SIZE(texts); t++)
			for (const char *c = texts[t]; *c; c++)
				hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
	}
	return hash;
}

static void follow_selection(struct top *top)
{
	for (size_t i = 0; top->selected_id && i < top->outline.count; i++)
		if (subject_id(top->outline.lines[i]->row) == top->selected_id)
			top->cgroups.line = i;
	top->cgroups.line = MIN(top->cgroups.line, MAX(top->outline.count, 1) - 1);
}

int top_arrange(struct top *top)
{
	struct outline_options options = {
		.flat = top->flat || cgperf_snapshot_group_by(top->timeline.frames[0], 0),
		.rising = top->rising,
		.keep = is_wanted,
		.userdata = top,
	};

	outline_clear(&top->outline);
	process_view_follow(&top->view, top->timeline.paused ? top->timeline.frames[0] : NULL);
	if (choose_columns(top) < 0)
		return -ENOMEM;
	order_columns(&top->columns);
	top->sort = output_columns_find(&top->columns, top->sort_key)
			    ?: output_columns_default_sort(&top->columns);
	if (top->view.parameter)
		return 0;
	options.sort = top->sort;
	if (outline_build(&top->outline, top->timeline.frames[0], &options) < 0)
		return -ENOMEM;
	follow_selection(top);
	return 0;
}
