/* SPDX-License-Identifier: MIT */
#include "util/terminal.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "common/escape.h"
#include "util/zone.h"

bool locale_is_utf8(void)
{
	return streq(nl_langinfo(CODESET), "UTF-8");
}

static bool sets_direction(wchar_t c)
{
	return c == 0x61c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

/* The length of the printable character at `text`, or 0 if there is none. */
static size_t next_character(const char *text, size_t *width)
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

char *terminal_vformat(const char *format, va_list arguments)
{
	auto_free char *raw = NULL;
	int size = vasprintf(&raw, format, arguments);
	char *safe = size < 0 ? NULL : malloc(ESCAPED_SIZE((size_t)size)), *end = safe;
	size_t width;

	if (!safe)
		return NULL;
	for (const char *text = raw; *text;) {
		size_t length = next_character(text, &width);

		if (length == 0)
			end += snprintf(end, sizeof("%XX"), "%%%02X", (unsigned char)*text++);
		while (length--)
			*end++ = *text++;
	}
	*end = '\0';
	return safe;
}

char *terminal_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = terminal_vformat(format, arguments);
	va_end(arguments);
	return text;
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

void upper_case(char *text)
{
	for (; *text; text++)
		if (*text >= 'a' && *text <= 'z')
			*text += 'A' - 'a';
}

size_t terminal_columns(FILE *out)
{
	struct winsize size;

	return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : SIZE_MAX;
}

PRINTF(3, 0) static void print(FILE *out, const char *prefix, const char *format, va_list arguments)
{
	auto_free char *text = terminal_vformat(format, arguments);

	fprintf(out, "%s%s\n", prefix, text ?: "out of memory");
}

void print_line(FILE *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print(out, "", format, arguments);
	va_end(arguments);
}

void notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print(stderr, "cgperfctl: ", format, arguments);
	va_end(arguments);
}

int complain_of_request(int code, const struct error *error)
{
	struct error local = *error;

	zone_rewrite_times(&local);
	return complain(code, "%s", local.text);
}

/* Valid JSON can hold DEL and C1 controls in its strings, and some C0 ones between its tokens. */
void print_json(FILE *out, const char *json)
{
	for (const unsigned char *at = (const unsigned char *)json; *at; at++) {
		if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
			fprintf(out, "\\u%04x", *++at);
		else if (*at == 0x7f)
			fputs("\\u007f", out);
		else if (*at >= ' ')
			putc_unlocked(*at, out);
	}
	putc('\n', out);
}

int flush_output(FILE *out)
{
	if (fflush(out) != 0 || ferror(out))
		return complain(-EIO, "cannot write the output: %m");
	return 0;
}
