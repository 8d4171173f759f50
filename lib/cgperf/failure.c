/* SPDX-License-Identifier: MIT */
#include "cgperf/failure.h"

#include <stdarg.h>

#include "common/escape.h"

void failure_format(struct cgperf_error *error, const char *format, ...)
{
	char text[sizeof(error->text) + 1], escaped[ESCAPED_SIZE(sizeof(text))];
	va_list arguments;

	if (!error)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	if (escape_text(text, escaped) >= sizeof(error->text)) {
		size_t cut = sizeof(error->text) - sizeof("...");

		while ((escaped[cut] & 0xc0) == 0x80) /* not inside a character */
			cut--;
		memcpy(escaped + cut, "...", sizeof("..."));
	}
	memcpy(error->text, escaped, strlen(escaped) + 1);
}
