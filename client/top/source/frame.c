/* SPDX-License-Identifier: MIT */
#include "top/source/frame.h"

#include <jansson.h>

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

static uint32_t number_at(const json_t *object, const char *key)
{
	return (uint32_t)json_integer_value(json_object_get(object, key));
}

/* libcgperf does not read this member, which only a screen has a use for. */
static int read_layout(struct frame *frame, const struct cgperf_snapshot *snapshot)
{
	static const char key[] = "\"layout\":";
	const char *member = strstr(cgperf_snapshot_json(snapshot), key);
	json_auto_t *layout =
		member ? json_loads(member + strlen(key), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
	json_t *places = json_object_get(layout, "places"), *place;
	size_t i;

	if (!places || json_array_size(places) != snapshot_subject_count(snapshot))
		return -EBADMSG;
	frame->row_count = number_at(layout, "rows");
	frame->line_count = number_at(layout, "lines");
	json_array_foreach(places, i, place)
		add_line(frame, i,
			 (struct placement){ number_at(place, "line"), number_at(place, "hidden"),
					     json_is_true(json_object_get(place, "last")) });
	return 0;
}

static bool is_found(const struct search *search, const struct cgperf_row *row)
{
	unsigned found = search_text(search, 0, cgperf_row_cgroup(row));
	const char *name;

	for (size_t i = 0; search->count && (name = cgperf_row_label_name(row, i)); i++)
		found = search_label(search, found, name, cgperf_row_label(row, name));
	return search_is_met(search, found);
}

static bool has_counted(const struct cgperf_row *row, bool own)
{
	enum cgperf_count kind = own && *cgperf_row_cgroup(row) ? CGPERF_SELF : CGPERF_DELTA;
	const char *key;
	uint64_t count;

	for (size_t i = 0; (key = cgperf_row_key(row, i)); i++)
		if (cgperf_row_count(row, kind, key, &count) == 0 && count > 0)
			return true;
	return false;
}

static struct layout_value value_of(const struct sort_terms *terms,
				    const struct cgperf_snapshot *snapshot,
				    const struct cgperf_row *row, bool own)
{
	return (struct layout_value){ sort_value(terms, snapshot, row, own),
				      sort_value(terms, snapshot, row, true) };
}

static void describe_rows(const struct frame *frame, const struct cgperf_snapshot *snapshot,
			  const struct layout_options *options, struct layout *layout)
{
	const struct choices *choices = &frame->choices;
	const struct entry *entries = frame->outline.entries;
	struct search search;

	search_init(&search, choices->search);
	for (size_t i = 0; i < layout->row_count; i++) {
		const struct cgperf_row *row = entries[i].row;
		bool ran = has_counted(row, choices->own);

		layout->rows[i] = (struct layout_row){
			.parent = options->tree && entries[i].parent
					  ? &layout->rows[entries[i].parent - entries]
					  : NULL,
			.id = cgperf_row_id(row),
			.sort = value_of(&choices->sort, snapshot, row, choices->own),
			.also = value_of(&choices->also, snapshot, row, choices->own),
			.wanted = is_found(&search, row) && (ran || !choices->only_active),
			.ran = ran,
			.starts_folded =
				!choices->own && cgperf_row_label(row, LAYOUT_FOLDED_LABEL),
		};
	}
}

static int lay_out(struct frame *frame, const struct cgperf_snapshot *snapshot)
{
	struct layout_options options = choices_layout(&frame->choices);
	CLEANUP(layout_clear) struct layout layout = { 0 };

	if (layout_begin(&layout, snapshot_subject_count(snapshot)) < 0)
		return -ENOMEM;
	describe_rows(frame, snapshot, &options, &layout);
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
	r = laid_out ? read_layout(&made, snapshot) : lay_out(&made, snapshot);
	if (r == -EBADMSG)
		return error_set(error, r, "the reply has no layout for its rows");
	if (r < 0)
		return error_no_memory(error);
	SWAP(*frame, made);
	return 0;
}
