/* SPDX-License-Identifier: MIT */
#include "util/glyphs.h"

#include <langinfo.h>
#include <wchar.h>

#include "common/util.h"

bool locale_is_utf8(void)
{
	return streq(nl_langinfo(CODESET), "UTF-8");
}

static bool sets_direction(wchar_t c)
{
	return c == 0x61c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

size_t next_character(const char *text, size_t *width)
{
	mbstate_t state = { 0 };
	size_t length;
	wchar_t c;

	*width = 1;
	if ((unsigned char)*text < 0x80)
		return *text >= ' ' && *text != 0x7f;
	if (!locale_is_utf8())
		return 0;
	length = mbrtowc(&c, text, strnlen(text, MB_LEN_MAX), &state);
	if (length > MB_LEN_MAX || wcwidth(c) < 0 || sets_direction(c))
		return 0;
	*width = (size_t)wcwidth(c);
	return length;
}

size_t terminal_width(const char *text)
{
	size_t columns = 0, width;

	while (*text) {
		text += next_character(text, &width) ?: 1;
		columns += width;
	}
	return columns;
}

size_t terminal_fit(const char *text, size_t columns)
{
	size_t fitting = 0, width;

	while (text[fitting]) {
		size_t length = next_character(text + fitting, &width) ?: 1;

		if (width > columns)
			break;
		columns -= width;
		fitting += length;
	}
	return fitting;
}
