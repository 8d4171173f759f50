/* SPDX-License-Identifier: MIT */
#include "common/escape.h"

#include "common/util.h"

#define BLOCK 16

/* A loop of fixed length with no branch, which the compiler does in one step. */
static bool is_printable_block(const char *text, size_t length)
{
	unsigned char highest = 0;

	for (size_t i = 0; i < length; i++)
		highest = MAX(highest, (unsigned char)(text[i] - ' '));
	return highest <= '~' - ' ';
}

bool is_printable_ascii(const char *text, size_t length)
{
	for (; length >= BLOCK; text += BLOCK, length -= BLOCK)
		if (!is_printable_block(text, BLOCK))
			return false;
	return is_printable_block(text, length);
}

size_t utf8_length(const char *bytes)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *text = (const unsigned char *)bytes;
	size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
	uint32_t code = text[0] & (0x7f >> length);

	if (text[0] < 0xc0 || text[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

/* The length of the printable UTF-8 character at `text`, or 0 if there is none. */
static size_t printable_length(const unsigned char *text)
{
	if (text[0] < 0x80)
		return text[0] >= 0x20 && text[0] != 0x7f;
	return text[0] == 0xc2 && text[1] < 0xa0 ? 0 : utf8_length((const char *)text);
}

static size_t escape(const char *text, bool percent, char *escaped)
{
	char *end = escaped;

	while (*text) {
		size_t length = printable_length((const unsigned char *)text);

		if (length == 0 || (percent && *text == '%'))
			end += snprintf(end, sizeof("%XX"), "%%%02X", (unsigned char)*text++);
		else
			while (length--)
				*end++ = *text++;
	}
	*end = '\0';
	return (size_t)(end - escaped);
}

size_t escape_name(const char *name, char *escaped)
{
	return escape(name, true, escaped);
}

size_t escape_text(const char *text, char *escaped)
{
	return escape(text, false, escaped);
}
