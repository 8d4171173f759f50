/* SPDX-License-Identifier: MIT */
#include "common/error.h"

#include <stdarg.h>

static void format_with_tail(struct error *error, const char *tail, const char *format,
			     va_list arguments) PRINTF(3, 0);

static void format_with_tail(struct error *error, const char *tail, const char *format,
			     va_list arguments)
{
	struct error result;
	size_t size = sizeof(result.text);
	size_t length = (size_t)vsnprintf(result.text, size, format, arguments);

	if (length < size)
		length += (size_t)snprintf(result.text + length, size - length, "%s", tail);
	if (length >= size)
		memcpy(result.text + size - sizeof("..."), "...", sizeof("..."));
	*error = result;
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
