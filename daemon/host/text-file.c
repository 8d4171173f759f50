/* SPDX-License-Identifier: MIT */
#include "host/text-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

#include "common/number.h"

PRINTF(2, 0) static int format_path(char path[PATH_MAX], const char *format, va_list arguments)
{
	if (vsnprintf(path, PATH_MAX, format, arguments) < PATH_MAX)
		return 0;
	errno = ENAMETOOLONG;
	return -1;
}

PRINTF(2, 0) static int open_formatted(int flags, const char *format, va_list arguments)
{
	char path[PATH_MAX];
	int fd = format_path(path, format, arguments) < 0 ? -1 : open(path, flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

PRINTF(3, 0) static int read_text(char *text, size_t size, const char *format, va_list arguments)
{
	auto_close int fd = open_formatted(O_RDONLY, format, arguments);
	ssize_t length;

	if (fd < 0)
		return fd;
	length = read(fd, text, size);
	if (length < 0)
		return -errno;
	if ((size_t)length == size) {
		text[0] = '\0';
		return -EFBIG;
	}
	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return 0;
}

int text_file_read(char *text, size_t size, const char *format, ...)
{
	va_list arguments;
	int r;

	va_start(arguments, format);
	r = read_text(text, size, format, arguments);
	va_end(arguments);
	return r;
}

int text_file_read_number(long *number, const char *format, ...)
{
	char text[32] = "";
	va_list arguments;
	uint64_t magnitude;
	int r;

	va_start(arguments, format);
	r = read_text(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (r < 0)
		return r;
	if (number_parse_range(text + (*text == '-'), 0, LONG_MAX, &magnitude, NULL) < 0)
		return -EBADMSG;
	*number = *text == '-' ? -(long)magnitude : (long)magnitude;
	return 0;
}

FILE *text_file_open(const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	int r;

	va_start(arguments, format);
	r = format_path(path, format, arguments);
	va_end(arguments);
	return r < 0 ? NULL : fopen(path, "re");
}

int text_file_find(const char *format, ...)
{
	auto_close int fd = -1;
	va_list arguments;

	va_start(arguments, format);
	fd = open_formatted(O_PATH, format, arguments);
	va_end(arguments);
	return MIN(fd, 0);
}
