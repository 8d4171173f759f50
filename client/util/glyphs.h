/* SPDX-License-Identifier: MIT */
/* Which characters the locale can print, and how wide they are. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool locale_is_utf8(void);

/* The length of the printable character at `text`, or 0 if there is none. */
size_t next_character(const char *text, size_t *width);

/* For a result of terminal_format(): its columns, and the bytes of it that fit in `columns`. */
size_t terminal_width(const char *text);
size_t terminal_fit(const char *text, size_t columns);
