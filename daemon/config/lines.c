/* SPDX-License-Identifier: MIT */
#include "config/lines.h"

#include <ctype.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* The line being built. */
struct output {
	char *start, *end;
	char *solid_end; /* after the last byte that is not a blank, or is quoted */
	bool in_value;	 /* the = has been passed */
	bool word_start;
	bool continues; /* the last solid byte is a backslash outside quotes */
};

static bool skip(struct config_lines *lines, const char *text)
{
	size_t length = strlen(text);

	if ((size_t)(lines->end - lines->at) < length || memcmp(lines->at, text, length) != 0)
		return false;
	lines->at += length;
	return true;
}

static bool skip_blank(struct config_lines *lines)
{
	return skip(lines, " ") || skip(lines, "\t") || skip(lines, NO_BREAK_SPACE);
}

static bool at_line_end(const struct config_lines *lines)
{
	return lines->at == lines->end || *lines->at == '\n' || *lines->at == '\r';
}

/* Comments are checked too: after a NUL byte, an editor may show something else than we read. */
static int check_line(struct config_lines lines, struct error *error)
{
	if (skip(&lines, "\xff\xfe") || skip(&lines, "\xfe\xff"))
		return error_set(error, -EINVAL, "the file is UTF-16 or UTF-32; save it as UTF-8");
	for (; !at_line_end(&lines); lines.at++)
		if (!*lines.at)
			return error_set(
				error, -EINVAL,
				"a NUL byte: the file is UTF-16 or not text; save it as UTF-8");
	return 0;
}

static int put(struct output *output, char byte, struct error *error)
{
	if (iscntrl((unsigned char)byte) && byte != '\t')
		return error_set(error, -EINVAL, "a control character (0x%02x)", (unsigned)byte);
	*output->end++ = byte;
	output->solid_end = output->end;
	return 0;
}

static int copy_quoted(struct config_lines *lines, struct output *output, const char *closing,
		       struct error *error)
{
	output->word_start = output->continues = false;
	while (!skip(lines, closing)) {
		if (at_line_end(lines))
			return error_set(error, -EINVAL, "the closing %s is missing", closing);
		if (put(output, *lines->at++, error) < 0)
			return -EINVAL;
	}
	return 0;
}

/* A quote within a word stays, as in perf's name='a:b'. */
static int copy_next(struct config_lines *lines, struct output *output, struct error *error)
{
	static const char *const quotes[][2] = {
		{ "\"", "\"" }, { "'", "'" }, { "\u201c", "\u201d" }, { "\u2018", "\u2019" }
	};
	bool separator;
	char byte;

	for (size_t i = 0; output->word_start && i < ARRAY_SIZE(quotes); i++)
		if (skip(lines, quotes[i][0]))
			return copy_quoted(lines, output, quotes[i][1], error);
	byte = *lines->at++;
	separator = !output->in_value && (byte == '=' || byte == ':');
	output->in_value |= separator;
	output->word_start = separator || byte == ',';
	output->continues = byte == '\\';
	return put(output, byte, error);
}

/* A comment starts with # or ; at the start of a line or after a blank. */
static int copy_line(struct config_lines *lines, struct output *output, struct error *error)
{
	bool after_blank = true;
	int r = check_line(*lines, error);

	/* Files that were joined with cat have a mark in the middle. */
	while (skip(lines, BYTE_ORDER_MARK) || skip_blank(lines))
		;
	while (r == 0 && !at_line_end(lines) && !(after_blank && strchr("#;", *lines->at))) {
		after_blank = skip_blank(lines);
		if (!after_blank) {
			r = copy_next(lines, output, error);
			continue;
		}
		*output->end++ = ' ';
		output->word_start = true;
	}
	while (!at_line_end(lines))
		lines->at++;
	skip(lines, "\r");
	skip(lines, "\n");
	output->end = output->solid_end;
	return r;
}

int config_lines_next(struct config_lines *lines, struct error *error)
{
	struct output output = { lines->line, lines->line, lines->line, .word_start = true };

	while (lines->at < lines->end) {
		char *before = output.end;

		lines->consumed++;
		if (output.end == output.start)
			lines->number = lines->consumed;
		if (copy_line(lines, &output, error) < 0) {
			lines->number = lines->consumed;
			return -EINVAL;
		}
		if (output.continues) {
			output.end[-1] = ' ';
			output.continues = false;
			output.word_start = true;
		} else if (output.end > before) {
			*output.end = '\0';
			return 1;
		}
	}
	if (output.end > output.start)
		return error_set(error, -EINVAL, "the line ends in \\, but nothing follows");
	return 0;
}
