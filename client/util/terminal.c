/* SPDX-License-Identifier: MIT */
#include "util/terminal.h"

#include <ctype.h>
#include <sys/ioctl.h>

#include "common/escape.h"
#include "util/shorten.h"
#include "util/zone.h"

#define JSON_RUN_SIZE ((size_t)512)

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

void print_wrapped(FILE *out, const char *text, size_t columns, size_t indent)
{
	while (text[terminal_fit(text, columns)]) {
		const char *end = memrchr(text, ' ', terminal_fit(text, columns) + 1);
		auto_free char *word = NULL, *shortened = NULL;

		if (end && end > text) {
			fwrite(text, 1, (size_t)(end - text), out);
		} else {
			end = strchrnul(text + 1, ' ');
			word = strndup(text, (size_t)(end - text));
			shortened = word ? terminal_shorten(word, columns) : NULL;
			fputs(shortened ?: "", out);
		}
		text = end + strspn(end, " ");
		if (*text)
			fprintf(out, "\n%*s", (int)indent, "");
	}
	fputs(text, out);
}

/* The rest of a note is lined up after its mark, as in "- " or "! ". */
void print_line(FILE *out, const char *format, ...)
{
	size_t columns = MAX(terminal_columns(out), (size_t)3), mark;
	auto_free char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = terminal_vformat(format, arguments);
	va_end(arguments);
	mark = text && ispunct((unsigned char)text[0]) && text[1] == ' ' ? 2 : 0;
	fprintf(out, "%.*s", (int)mark, text ?: "");
	print_wrapped(out, text ? text + mark : "out of memory", columns - mark, mark);
	putc('\n', out);
}

void notice(const char *format, ...)
{
	auto_free char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = terminal_vformat(format, arguments);
	va_end(arguments);
	fprintf(stderr, "cgperfctl: %s\n", text ?: "out of memory");
}

int complain_of_request(int code, const struct error *error)
{
	struct error local = *error;

	zone_rewrite_times(&local);
	return complain(code, "%s", local.text);
}

/* Valid JSON can hold DEL and C1 controls in its strings, and some C0 ones between its tokens. */
static void print_json_bytes(FILE *out, const char *json, size_t length)
{
	for (const unsigned char *at = (const unsigned char *)json, *end = at + length; at < end;
	     at++) {
		if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
			fprintf(out, "\\u%04x", *++at);
		else if (*at == 0x7f)
			fputs("\\u007f", out);
		else if (*at >= ' ')
			putc_unlocked(*at, out);
	}
}

void print_json(FILE *out, const char *json)
{
	const char *end = strchr(json, '\0');

	/* Nearly all that a daemon writes can go as it is. */
	for (size_t length; json < end; json += length) {
		length = MIN((size_t)(end - json), JSON_RUN_SIZE);
		length += (unsigned char)json[length - 1] == 0xc2 && json[length];
		if (is_printable_ascii(json, length))
			fwrite_unlocked(json, 1, length, out);
		else
			print_json_bytes(out, json, length);
	}
	putc('\n', out);
}

int flush_output(FILE *out)
{
	if (fflush(out) != 0 || ferror(out))
		return complain(-EIO, "cannot write the output: %m");
	return 0;
}
