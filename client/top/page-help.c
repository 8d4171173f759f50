/* SPDX-License-Identifier: MIT */
/* The page that says what each key does. */
#include "top/screen.h"
#include "top/top.h"

void draw_help(void)
{
	static const char *const keys[][2] = {
		{ "Up Down j k", "select a row; also PgUp, PgDn, Home and End" },
		{ "w", "why it was held up, by whom, and who waited for it" },
		{ "Enter", "the cgroup's processes at the time shown; Esc goes back" },
		{ "+ - Tab", "unfold or fold the row; * does so for the whole tree" },
		{ "b B", "group by pod, namespace, unit or user, or not at all" },
		{ "Left Right < >", "sort by another column, and scroll to it" },
		{ "r", "reverse the order" },
		{ "t", "tree or list" },
		{ "o", "own counts, or those of the subtree" },
		{ "a", "only cgroups that ran, or all" },
		{ "n", "names from labels, or as they are" },
		{ "/", "search names, paths and labels; Esc clears" },
		{ "Space p", "pause, or return to the present" },
		{ "[ ] { }", "one mark of the timeline back or forward, or ten" },
		{ "z Z", "zoom the timeline out or in" },
		{ "@", "go to a time, such as 03:10 or yesterday 22:00" },
		{ "? h q", "this help; quit" },
		{ "", "" },
		{ "load", "the tasks that ran, waited, were throttled or blocked" },
		{ "+12", "so many cgroups are folded into the row" },
		{ "~1.23M", "an estimate, as the event shared a counter" },
		{ "-", "not measured; `cgperfctl status` says why" },
	};

	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++) {
		screen_style(STYLE_STRONG);
		screen_left(1 + i, 2, COLS, "%s", keys[i][0]);
		screen_style(STYLE_PLAIN);
		screen_left(1 + i, 18, COLS, "%s", keys[i][1]);
	}
}
