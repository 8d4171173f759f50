/* SPDX-License-Identifier: MIT */
/* Each step works in place. */
#include "util/shorten.h"

#include <ctype.h>

#include "common/util.h"
#include "util/glyphs.h"

#define WIDTH_MAX ((size_t)4096) /* so that no text makes the steps slow */
#define ID_LEAST 24		 /* no word has so many hexadecimal digits and dashes in a row */
#define ID_KEPT 8
#define COMMON_NAME_MAX 16 /* such as "init.scope", which says little without its parent */
#define WORD_AMPLE 20	   /* a name keeps its namespace while its words can have this much */
#define WORD_LEAST 9	   /* room for "(removed)" */

const char *ellipsis(void)
{
	return locale_is_utf8() ? "…" : "..";
}

/* Puts an ellipsis in place of the bytes from `start` to `end`, and returns the place after it. */
static char *elide(char *start, char *end)
{
	size_t length = strlen(ellipsis());

	if (start == end)
		return end;
	memmove(start + length, end, strlen(end) + 1);
	return mempcpy(start, ellipsis(), length);
}

/* The "d" of "pod" and of "containerd-" looks like the start of an id, so it is found by its end.
 */
static char *find_id(char *run, size_t length)
{
	static const size_t usual[] = { 64, 36, 32 };

	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (length >= usual[i] && length <= usual[i] + 3)
			return run + length - usual[i];
	return run;
}

static void cut_ids(char *text)
{
	while (*text) {
		size_t length = strspn(text, "0123456789abcdef-_");

		if (length >= ID_LEAST)
			text = elide(find_id(text, length) + ID_KEPT, text + length);
		else
			text += length ?: 1;
	}
}

/* The start of the first path, or name such as "shop/checkout", past the branches of a tree. */
static char *find_path(char *text)
{
	char *slash = strchr(text, '/'), *start = slash;

	for (char *at = slash; at && at > text && at[-1] != ' '; at--)
		if (isalnum((unsigned char)at[-1]))
			start = at - 1;
	return start;
}

/* `excess` is how many columns are to go. */
static void cut_path(char *text, size_t excess)
{
	char *path = find_path(text), *last, *end;

	if (!path)
		return;
	last = strrchr(path, '/');
	if (strcspn(last + 1, " ") <= COMMON_NAME_MAX)
		last = memrchr(path, '/', (size_t)(last - path)) ?: path;
	end = path + terminal_fit(path, excess + terminal_width(ellipsis()));
	elide(path, end < last ? strchr(end, '/') : last);
}

static size_t width_of(char *start, char *end)
{
	char kept = *end;
	size_t width;

	*end = '\0';
	width = terminal_width(start);
	*end = kept;
	return width;
}

/* Returns the new end. A word with an id keeps its end, where that is, and any other both ends. */
static char *cut_word(char *start, char *end, size_t columns)
{
	size_t width = width_of(start, end), kept = columns - terminal_width(ellipsis());
	bool has_id = memmem(start, (size_t)(end - start), ellipsis(), strlen(ellipsis()));
	char *head_end = start, *tail;

	if (width <= columns)
		return end;
	if (!has_id || !isalnum((unsigned char)*start))
		head_end += terminal_fit(start, has_id ? kept / 4 : (kept + 1) / 2);
	kept -= width_of(start, head_end);
	tail = start + terminal_fit(start, width - kept);
	if (width_of(tail, end) > kept) /* a wide character is astride the cut */
		tail += terminal_fit(tail, 2);
	return elide(head_end, tail) + (end - tail);
}

static char *word_end(char *word)
{
	return word + strcspn(word, " /");
}

static size_t width_with_limit(char *text, size_t limit)
{
	size_t width = 0;

	for (char *end; *text; text = end + !!*end) {
		size_t word = width_of(text, end = word_end(text));

		width += MIN(word, limit) + !!*end;
	}
	return width;
}

static void cut_words(char *text, size_t columns)
{
	size_t limit = columns;

	while (limit > WORD_LEAST && width_with_limit(text, limit) > columns)
		limit--;
	for (char *end; *text; text = end + !!*end)
		end = cut_word(text, word_end(text), limit);
}

char *terminal_shorten(const char *text, size_t columns)
{
	/* An ellipsis has up to three bytes, and stands for at least one. */
	char *copy = malloc(3 * strlen(text) + 1);

	if (!copy)
		return NULL;
	cut_word(copy, stpcpy(copy, text), MAX(columns, WIDTH_MAX));
	if (terminal_width(copy) > columns)
		cut_ids(copy);
	if (width_with_limit(copy, *copy == '/' ? SIZE_MAX : WORD_AMPLE) > columns)
		cut_path(copy, terminal_width(copy) - columns);
	if (terminal_width(copy) > columns && columns >= WORD_LEAST)
		cut_words(copy, columns);
	if (terminal_width(copy) > columns && columns > terminal_width(ellipsis()))
		cut_word(copy, strchr(copy, '\0'), columns);
	copy[terminal_fit(copy, columns)] = '\0';
	return copy;
}
