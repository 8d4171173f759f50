/* SPDX-License-Identifier: MIT */
/* What each key does, and the page that says so. */
#include "top/screen.h"
#include "top/top.h"

#define ESCAPE 27
#define DELETE 127
#define CONTROL(letter) ((letter)&0x1f)
#define LEAP 10

void draw_help(void)
{
	static const char *const keys[][2] = {
		{ "Up Down j k", "select a row; also PgUp, PgDn, Home and End" },
		{ "Left Right < >", "sort by another column, and scroll to it" },
		{ "r", "reverse the order" },
		{ "t", "tree or list" },
		{ "o", "own counts, or those of the subtree" },
		{ "a", "only cgroups that ran, or all" },
		{ "n", "names from labels, or as they are" },
		{ "/", "search names, paths and labels; Esc clears" },
		{ "Enter", "the cgroup's processes at the time shown; Esc goes back" },
		{ "Space p", "pause, or return to the present" },
		{ "[ ]", "one interval back or forward" },
		{ "{ }", "ten intervals back or forward" },
		{ "@", "go to a time, such as 03:10 or yesterday 22:00" },
		{ "? h", "this help" },
		{ "q", "quit" },
		{ "", "" },
		{ "~1.23M", "an estimate, as the event shared a counter" },
		{ "-", "not measured; `cgperfctl status` says why" },
	};

	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++) {
		screen_style(STYLE_STRONG);
		screen_left(2 + i, 2, COLS, "%s", keys[i][0]);
		screen_style(STYLE_PLAIN);
		screen_left(2 + i, 18, COLS, "%s", keys[i][1]);
	}
}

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

static void type(struct top *top, int key)
{
	edit(top->typing == TYPING_TIME ? top->typed_time : top->search, key);
	if (is_enter(key) && top->typing == TYPING_TIME && *top->typed_time)
		timeline_jump(&top->timeline, top->typed_time);
	if (is_enter(key) || key == ESCAPE)
		top->typing = TYPING_NOTHING;
}

static void ask_for_time(struct top *top)
{
	top->typed_time[0] = '\0';
	if (top->timeline.recording)
		error_format(&top->timeline.notice, "a recording can only be stepped through");
	else
		top->typing = TYPING_TIME;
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

static void move_sort(struct top *top, bool right)
{
	size_t count = top->columns.count,
	       at = top->sort ? (size_t)(top->sort - top->columns.items) : 0;

	if (count > 0)
		snprintf(top->sort_key, sizeof(top->sort_key), "%s",
			 top->columns.items[(at + (right ? 1 : count - 1)) % count].key);
}

static const struct cgperf_row *selected_row(const struct top *top)
{
	return top->cgroups.line < top->outline.count ? top->outline.lines[top->cgroups.line]->row
						      : NULL;
}

static void open_processes(struct top *top)
{
	const struct cgperf_row *row = selected_row(top);
	auto_free char *name =
		row ? entry_short_name(top->outline.lines[top->cgroups.line], true) : NULL;

	snprintf(top->view_name, sizeof(top->view_name), "%s", name ?: "");
	top->processes = (struct cursor){ 0 };
	if (top->timeline.recording)
		error_format(&top->timeline.notice, "a recording has no processes");
	else if (row && !*cgperf_row_cgroup(row))
		error_format(&top->timeline.notice, "for a group's processes, see cgperfctl ps "
						    "--label NAME=VALUE --window 1min");
	else if (row && (!name || process_view_open(&top->view, top->timeline.client,
						    cgperf_row_cgroup(row)) < 0))
		error_format(&top->timeline.notice, "out of memory");
}

static void press_about_time(struct timeline *timeline, int key)
{
	if ((key == ' ' || key == 'p') && timeline->paused)
		timeline_resume(timeline);
	else if (key == ' ' || key == 'p')
		timeline->paused = true;
	else if (key == '[' || key == ']')
		timeline_step(timeline, key == '[' ? -1 : 1);
	else if (key == '{' || key == '}')
		timeline_step(timeline, key == '{' ? -LEAP : LEAP);
}

static void press_on_cgroups(struct top *top, int key)
{
	top->flat ^= key == 't';
	top->own ^= key == 'o';
	top->only_active ^= key == 'a';
	top->full_names ^= key == 'n';
	top->typing = key == '/' ? TYPING_SEARCH : TYPING_NOTHING;
	if (key == '/' || key == ESCAPE)
		top->search[0] = '\0';
	else if (is_enter(key))
		open_processes(top);
	else if (move_cursor(&top->cgroups, key))
		/* At the top it stays at the top, where the busiest cgroup of a list is. */
		top->selected_id = top->cgroups.line > 0 && selected_row(top)
					   ? subject_id(selected_row(top))
					   : 0;
	else
		press_about_time(&top->timeline, key);
}

static void press_on_processes(struct top *top, int key)
{
	if (key == ESCAPE || is_enter(key) || is_backspace(key))
		process_view_close(&top->view);
	else if (!move_cursor(&top->processes, key))
		press_about_time(&top->timeline, key);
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
	else if (key == KEY_LEFT || key == '<' || key == KEY_RIGHT || key == '>')
		move_sort(top, key == KEY_RIGHT || key == '>');
	else if (key == '@')
		ask_for_time(top);
	else if (key == 'r')
		top->rising = !top->rising;
	else if (top->view.parameter)
		press_on_processes(top, key);
	else
		press_on_cgroups(top, key);
}
