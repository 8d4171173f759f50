/* SPDX-License-Identifier: MIT */
#include "common/error.h"

#include <stdarg.h>

#include "common/escape.h"

PRINTF(3, 0)
static void format_with_tail(struct error *error, const char *tail, const char *format,
			     va_list arguments)
{
	char text[sizeof(error->text) + 1], escaped[ESCAPED_SIZE(sizeof(text))];
	size_t length = (size_t)vsnprintf(text, sizeof(text), format, arguments);

	if (length < sizeof(text))
		snprintf(text + length, sizeof(text) - length, "%s", tail);
	if (escape_text(text, escaped) >= sizeof(error->text)) {
		size_t cut = sizeof(error->text) - sizeof("...");

		while ((escaped[cut] & 0xc0) == 0x80) /* not inside a character */
			cut--;
		memcpy(escaped + cut, "...", sizeof("..."));
	}
	memcpy(error->text, escaped, strlen(escaped) + 1);
}

void error_format(struct error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return;
	va_start(arguments, format);
	format_with_tail(error, "", format, arguments);
	va_end(arguments);
}

void error_prepend(struct error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return;
	va_start(arguments, format);
	format_with_tail(error, error->text, format, arguments);
	va_end(arguments);
}
