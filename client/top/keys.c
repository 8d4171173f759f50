/* SPDX-License-Identifier: MIT */
/* What each key does. */
#include "top/screen.h"
#include "top/top.h"

#define ESCAPE 27
#define DELETE 127
#define CONTROL(letter) ((letter)&0x1f)
#define LEAP 10

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

static void edit(char text[TYPED_SIZE], int key)
{
	size_t length = strlen(text);

	if (key == ESCAPE || key == CONTROL('u')) {
		length = 0;
	} else if (is_backspace(key)) {
		while (length > 0 && (text[--length] & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key <= UCHAR_MAX && length + 1 < TYPED_SIZE) {
		text[length++] = (char)key;
	}
	text[length] = '\0';
}

static void jump(struct top *top)
{
	struct source *source = &top->source;

	if (options_parse_when(source->options, top->typed_time, NULL, &top->move.when,
			       &source->notice) < 0)
		return;
	source->notice = top->move.when.remark;
	top->move.kind = MOVE_TO;
}

static void type(struct top *top, int key)
{
	edit(top->typing == TYPING_TIME ? top->typed_time : top->choices.search, key);
	if (is_enter(key) && top->typing == TYPING_TIME && *top->typed_time)
		jump(top);
	if (is_enter(key) || key == ESCAPE)
		top->typing = TYPING_NOTHING;
}

/* Returns whether it is none, and otherwise says what a recording cannot do. */
static bool is_no_recording(struct top *top, const char *lack)
{
	if (top->source.recording)
		error_format(&top->source.notice, "a recording %s", lack);
	return !top->source.recording;
}

/* The same for what a daemon of the first release cannot do either. */
static bool can_sum(struct top *top, const char *lack)
{
	if (is_no_recording(top, lack) && top->source.whole)
		error_format(&top->source.notice, "this key needs a newer cgperfd");
	return !top->source.whole;
}

/* Returns false for a key that is not about the cursor. */
static bool move_cursor(struct cursor *cursor, int key)
{
	size_t last = MAX(cursor->count, 1) - 1;

	if (key == KEY_UP || key == 'k' || key == KEY_PPAGE)
		cursor->line -= MIN(cursor->line, key == KEY_PPAGE ? cursor->page : 1);
	else if (key == KEY_DOWN || key == 'j' || key == KEY_NPAGE)
		cursor->line = MIN(cursor->line + (key == KEY_NPAGE ? cursor->page : 1), last);
	else if (key == KEY_HOME || key == 'g')
		cursor->line = 0;
	else if (key == KEY_END || key == 'G')
		cursor->line = last;
	else
		return false;
	return true;
}

/* The load comes before the first column. */
static void move_sort(struct top *top, bool right)
{
	size_t count = top->columns.count + top->has_load;
	size_t at = top->sort ? (size_t)(top->sort - top->columns.items) : top->columns.count;

	if (count == 0)
		return;
	at = (at + (right ? 1 : count - 1)) % count;
	snprintf(top->choices.sort_key, SORT_KEY_SIZE, "%s",
		 at < top->columns.count ? top->columns.items[at].key : "");
}

static const struct line *selected_line(const struct top *top)
{
	return frame_line(&top->source.frame, top->cgroups.line);
}

/* The selected row, whose name it notes for the page that is about to open; or NULL. */
static const struct cgperf_row *take_subject(struct top *top)
{
	const struct line *line = selected_line(top);
	auto_free char *name = line ? line_name(top, line) : NULL;

	snprintf(top->subject_name, sizeof(top->subject_name), "%s", name ?: "");
	return line ? line->entry->row : NULL;
}

static void open_processes(struct top *top)
{
	const struct cgperf_row *row = take_subject(top);

	top->processes = (struct cursor){ 0 };
	if (!is_no_recording(top, "has no processes") || !row)
		return;
	if (!*cgperf_row_cgroup(row))
		error_format(&top->source.notice, "for a group's processes, see cgperfctl ps "
						  "--label NAME=VALUE --window 1min");
	else if (process_view_open(&top->view, top->source.client, cgperf_row_cgroup(row)) < 0)
		error_no_memory(&top->source.notice);
}

static void open_why(struct top *top)
{
	const struct cgperf_row *row = take_subject(top);

	if (!can_sum(top, "does not say who waited for whom") || !row)
		return;
	if (!*cgperf_row_cgroup(row) && !cgperf_row_label_name(row, 0))
		error_format(&top->source.notice, "these cgroups have no label in common");
	else if (why_open(&top->why, &top->source, row) < 0)
		error_no_memory(&top->source.notice);
	top->source.paused |= top->why.open;
}

static void remove_id(struct id_list *list, uint64_t id)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] != id)
			list->ids[kept++] = list->ids[i];
	list->count = kept;
}

/* In a full list, the oldest makes way. */
static void add_id(struct id_list *list, uint64_t id)
{
	remove_id(list, list->count == ID_LIST_MAX && !id_list_has(list, id) ? list->ids[0] : id);
	list->ids[list->count++] = id;
}

static bool shows_children(const struct top *top)
{
	const struct line *next = frame_line(&top->source.frame, top->cgroups.line + 1);

	return next && next->entry->parent == selected_line(top)->entry;
}

/* With nothing to fold, it folds the parent, so that the key walks up the tree. */
static void fold(struct top *top, int key)
{
	struct layout_options *layout = &top->choices.layout;
	const struct line *line = selected_line(top);
	const struct entry *entry = line ? line->entry : NULL;
	bool opens;

	if (!layout->tree || *top->choices.search ||
	    cgperf_snapshot_group_by(top->source.shown, 0)) {
		error_format(&top->source.notice, "only the tree folds, and not during a search");
		return;
	}
	if (key == '*') {
		top->all_unfolded = !top->all_unfolded;
		layout->fold.count = layout->unfold.count = 0;
	}
	if (!line || key == '*')
		return;
	opens = key == '\t' ? line->hidden > 0 : key != '-';
	if (key == '-' && !shows_children(top) && entry->parent) {
		entry = entry->parent;
		top->selected_id = cgperf_row_id(entry->row);
	}
	remove_id(opens ? &layout->fold : &layout->unfold, cgperf_row_id(entry->row));
	add_id(opens ? &layout->unfold : &layout->fold, cgperf_row_id(entry->row));
}

/* What --group-by asked for comes last. */
static void regroup(struct top *top, bool forward)
{
	const char *groupings[] = { NULL,	 "namespace,pod",
				    "namespace", "unit",
				    "uid",	 top->source.options->value[FLAG_GROUP_BY] };
	size_t count = ARRAY_SIZE(groupings) - !groupings[ARRAY_SIZE(groupings) - 1], at = 0;

	if (!can_sum(top, "keeps the grouping that it was made with"))
		return;
	while (at < count && groupings[at] != top->choices.group_by)
		at++;
	top->choices.group_by = groupings[(at + (forward ? 1 : count - 1)) % count];
	top->cgroups.line = top->cgroups.first_line = top->selected_id = 0;
}

static void zoom(struct top *top, bool out)
{
	static const uint64_t zooms_s[] = { 10, 60, 600, 3600, 21600, 86400 };
	struct source *source = &top->source;
	uint64_t from_ns = MAX(source->zoom_ns, source->interval_ns), to_ns = 0;

	if (!can_sum(top, "can only be stepped through"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(zooms_s) && !(out && to_ns > from_ns); i++)
		if (out || zooms_s[i] * NS_PER_S < from_ns)
			to_ns = zooms_s[i] * NS_PER_S;
	source->zoom_ns = to_ns > source->interval_ns ? to_ns : 0;
	if (source->paused)
		top->move = (struct move){ .kind = MOVE_STEPS };
}

static void press_about_time(struct top *top, int key)
{
	int64_t steps = key == '['   ? -1
			: key == ']' ? 1
			: key == '{' ? -LEAP
			: key == '}' ? LEAP
				     : 0;

	if ((key == ' ' || key == 'p') && top->source.paused)
		top->move.kind = MOVE_RESUME;
	else if (key == ' ' || key == 'p')
		top->source.paused = true;
	else if (key == 'z' || key == 'Z')
		zoom(top, key == 'z');
	else if (key == '@' && is_no_recording(top, "can only be stepped through"))
		top->typing = TYPING_TIME;
	else if (steps)
		top->move = (struct move){
			.kind = MOVE_STEPS,
			.steps = steps * (1 + (int64_t)keyboard_repeats(&top->keyboard, key)),
		};
	top->typed_time[0] = '\0';
}

static void press_on_cgroups(struct top *top, int key)
{
	top->choices.layout.tree ^= key == 't';
	top->choices.own ^= key == 'o';
	top->choices.only_active ^= key == 'a';
	top->full_names ^= key == 'n';
	top->typing = key == '/' ? TYPING_SEARCH : TYPING_NOTHING;
	if (key == '/' || key == ESCAPE)
		top->choices.search[0] = '\0';
	else if (is_enter(key))
		open_processes(top);
	else if (key == 'w')
		open_why(top);
	else if (key == '+' || key == '=' || key == '-' || key == '\t' || key == '*')
		fold(top, key);
	else if (key == 'b' || key == 'B')
		regroup(top, key == 'b');
	else if (move_cursor(&top->cgroups, key))
		top->selecting = true;
	else
		press_about_time(top, key);
}

static void press_on_processes(struct top *top, int key)
{
	if (key == ESCAPE || is_enter(key) || is_backspace(key))
		process_view_close(&top->view);
	else if (!move_cursor(&top->processes, key))
		press_about_time(top, key);
}

/* Space brings it up to date. Once the user has moved in time, top stays there. */
static void press_on_why(struct top *top, int key)
{
	if (key == ESCAPE || key == 'w' || is_enter(key) || is_backspace(key)) {
		top->move.kind = top->why.was_live ? MOVE_RESUME : MOVE_NONE;
		why_close(&top->why);
	} else if (key == ' ' || key == 'p') {
		top->move.kind = MOVE_ON;
	} else if (!move_cursor(&top->why.cursor, key)) {
		press_about_time(top, key);
		top->why.was_live &= !top->move.kind && !top->typing;
	}
}

void top_press(struct top *top, int key)
{
	if (key == KEY_RESIZE || key == CONTROL('l'))
		clearok(curscr, TRUE);
	else if (top->typing)
		type(top, key);
	else if (top->helping)
		top->helping = false;
	else if (key == 'q' || key == 'Q')
		top->quitting = true;
	else if (key == '?' || key == 'h')
		top->helping = true;
	else if (top->why.open)
		press_on_why(top, key);
	else if (key == KEY_LEFT || key == '<' || key == KEY_RIGHT || key == '>')
		move_sort(top, key == KEY_RIGHT || key == '>');
	else if (key == 'r')
		top->choices.layout.rising = !top->choices.layout.rising;
	else if (top->view.parameter)
		press_on_processes(top, key);
	else
		press_on_cgroups(top, key);
}
