/* SPDX-License-Identifier: MIT */
#include "top/screen.h"

#include <poll.h>

#include "util/terminal.h"

#define ESCAPE_DELAY_MS 25

static const struct {
	attr_t attributes;
	short color; /* COLOR_BLACK for the terminal's own */
} styles[] = {
	[STYLE_PLAIN] = { A_NORMAL, COLOR_BLACK },
	[STYLE_STRONG] = { A_BOLD, COLOR_BLACK },
	[STYLE_HEADING] = { A_NORMAL, COLOR_GREEN },
	[STYLE_SORTED] = { A_REVERSE, COLOR_GREEN },
	[STYLE_SELECTED] = { A_REVERSE, COLOR_BLACK },
	[STYLE_ESTIMATE] = { A_NORMAL, COLOR_YELLOW },
	[STYLE_TREND] = { A_NORMAL, COLOR_CYAN },
	[STYLE_ALERT] = { A_BOLD, COLOR_RED },
	[STYLE_FAINT] = { A_DIM, COLOR_BLACK },
	[STYLE_DELAY] = { A_NORMAL, COLOR_RED },
};

static void choose_colors(void)
{
	const char *no_color = getenv("NO_COLOR");

	if ((no_color && *no_color) || !has_colors() || start_color() == ERR)
		return;
	use_default_colors();
	for (size_t style = 1; style < ARRAY_SIZE(styles); style++)
		init_pair((short)style, (short)(styles[style].color ?: -1), -1);
}

int screen_open(SCREEN **screen)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return complain(-ENOTTY, "top needs a terminal; for a pipe or a file, use watch");
	*screen = newterm(NULL, stdout, stdin);
	if (*screen && !tigetstr("cup"))
		screen_close(TAKE(*screen));
	if (!*screen)
		return complain(-ENOTTY,
				"top cannot draw on the terminal type \"%s\"; try TERM=xterm",
				getenv("TERM") ?: "");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	choose_colors();
	return 0;
}

void screen_close(SCREEN *screen)
{
	endwin();
	delscreen(screen);
}

/* Under nohup no signal tells of it, and to ncurses it looks like no key. */
bool screen_is_gone(void)
{
	struct pollfd terminal = { .fd = STDIN_FILENO };

	return poll(&terminal, 1, 0) > 0;
}

void screen_style(enum style style)
{
	attrset(styles[style].attributes | (COLORS > 0 ? COLOR_PAIR(style) : 0));
}

static void draw(int y, int x, int width, bool right, const char *text)
{
	int room = MIN(width, COLS - x),
	    needed = text ? (int)MIN(terminal_width(text), INT_MAX) : 0;

	if (!text || room <= 0 || x < 0 || move(y, x) == ERR)
		return;
	hline(' ' | getattrs(stdscr), room);
	if (needed <= room) {
		mvaddstr(y, right ? x + room - needed : x, text);
		return;
	}
	addnstr(text, (int)terminal_fit(text, (size_t)room - 1));
	addstr(locale_is_utf8() ? "…" : ">");
}

void screen_left(int y, int x, int width, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = terminal_vformat(format, arguments);
	va_end(arguments);
	draw(y, x, width, false, text);
}

void screen_right(int y, int x, int width, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = terminal_vformat(format, arguments);
	va_end(arguments);
	draw(y, x, width, true, text);
}
