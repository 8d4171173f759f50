/* SPDX-License-Identifier: MIT */
#include "top/source/frame.h"

#include "cgperf/layout.h"
#include "top/source/describe.h"

void frame_clear_at(struct frame *frame)
{
	outline_clear(&frame->outline);
	free(frame->lines);
	*frame = (struct frame){ 0 };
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

/* The ancestors of the window come before it, so only the last unbroken run of lines is kept. */
static void add_line(struct frame *frame, size_t row, struct placement place)
{
	struct entry *entry = &frame->outline.entries[row];
	bool is_tree = frame->choices.layout.tree;

	entry->depth = is_tree && entry->parent ? entry->parent->depth + 1 : 0;
	entry->last = place.last;
	if (place.line != frame->first + frame->count) {
		frame->first = place.line;
		frame->count = 0;
	}
	frame->lines[frame->count++] = (struct line){ entry, place.hidden };
}

static int take_layout(struct frame *frame, const struct cgperf_snapshot *snapshot)
{
	const struct snapshot_layout *layout = snapshot_layout(snapshot);

	if (!layout)
		return -EBADMSG;
	frame->row_count = layout->row_count;
	frame->line_count = layout->line_count;
	for (size_t i = 0; i < frame->outline.count; i++)
		add_line(frame, i, layout->places[i]);
	return 0;
}

static int lay_out(struct frame *frame, const struct cgperf_snapshot *snapshot)
{
	struct layout_options options = choices_layout(&frame->choices);
	CLEANUP(layout_clear) struct layout layout = { 0 };

	if (layout_begin(&layout, snapshot_subject_count(snapshot)) < 0)
		return -ENOMEM;
	describe_rows(&layout, snapshot, &frame->outline, &frame->choices);
	if (layout_step(&layout, &options, BUDGET_UNLIMITED) < 0)
		return -ENOMEM;
	frame->row_count = layout.wanted_count;
	frame->line_count = layout.line_count;
	for (size_t i = 0; i < layout.window_count; i++)
		add_line(frame, (size_t)(layout.window[i] - layout.rows), layout.window[i]->place);
	return 0;
}

int frame_make(struct frame *frame, const struct cgperf_snapshot *snapshot, bool laid_out,
	       const struct choices *choices, struct error *error)
{
	CLEANUP(frame_clear) struct frame made = { .choices = *choices };
	int r = outline_build(&made.outline, snapshot);

	made.lines = calloc(snapshot_subject_count(snapshot) + 1, sizeof(*made.lines));
	if (r < 0 || !made.lines)
		return error_no_memory(error);
	r = laid_out ? take_layout(&made, snapshot) : lay_out(&made, snapshot);
	if (r == -EBADMSG)
		return error_set(error, r, "the reply has no layout for its rows");
	if (r < 0)
		return error_no_memory(error);
	SWAP(*frame, made);
	return 0;
}
