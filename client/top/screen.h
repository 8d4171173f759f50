/* SPDX-License-Identifier: MIT */
/* The terminal, through ncurses. */
#pragma once

#include <curses.h>

#include "common/util.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_SELECTED,
	STYLE_ESTIMATE,
	STYLE_TREND,
	STYLE_ALERT,
	STYLE_FAINT,
	STYLE_DELAY,
};

/* Complains if it fails. */
int screen_open(SCREEN **screen);
void screen_close(SCREEN *screen);
bool screen_is_gone(void);

/* Sets the style for what is drawn next. */
void screen_style(enum style style);

/*
 * Both fill exactly `width` columns, as far as the screen goes, and take untrusted text. What is
 * too long ends in an ellipsis.
 */
void screen_left(int y, int x, int width, const char *format, ...) PRINTF(4, 5);
void screen_right(int y, int x, int width, const char *format, ...) PRINTF(4, 5);
