/* SPDX-License-Identifier: MIT */
#include "query/glob.h"

/* `stop` is what ends a name besides a NUL. */
static bool at_end(const char *name, char stop)
{
	return *name == '\0' || *name == stop;
}

/* The bytes of one UTF-8 character as a number, which sorts as its code point does. */
static uint32_t take_character(const char **text)
{
	uint32_t character = (unsigned char)*(*text)++;

	while ((**text & 0xc0) == 0x80)
		character = character << 8 | (unsigned char)*(*text)++;
	return character;
}

/* `set` follows a `[`. Returns what follows the `]`, or NULL if there is none. */
static const char *match_set(const char *set, uint32_t character, bool *matches, char stop,
			     int64_t *steps)
{
	bool negated = *set == '!' || *set == '^', found = false;
	const char *first = set + negated;

	for (set = first; set == first || *set != ']'; --*steps) {
		uint32_t low, high;

		if (at_end(set, stop))
			return NULL;
		low = high = take_character(&set);
		if (set[0] == '-' && set[1] != ']' && !at_end(set + 1, stop)) {
			set++;
			high = take_character(&set);
		}
		found |= low <= character && character <= high;
	}
	*matches = found != negated;
	return set + 1;
}

/* Moves both past one character. */
static bool match_character(const char **pattern, const char **name, char stop, int64_t *steps)
{
	uint32_t wanted = take_character(pattern), character = take_character(name);
	const char *after;
	bool matches;

	if (wanted == '[' && (after = match_set(*pattern, character, &matches, stop, steps))) {
		*pattern = after;
		return matches;
	}
	return wanted == '?' || wanted == character;
}

/* Only the last star is ever tried again: what an earlier one could take, it can take too. */
static bool match_wildcards(const char *pattern, const char *name, char stop, int64_t *steps)
{
	const char *after_star = NULL, *retry = NULL;

	while (--*steps >= 0) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = name;
			if (at_end(pattern, stop))
				return true;
		} else if (at_end(name, stop)) {
			return at_end(pattern, stop);
		} else if (at_end(pattern, stop) ||
			   !match_character(&pattern, &name, stop, steps)) {
			if (!after_star)
				return false;
			take_character(&retry);
			pattern = after_star;
			name = retry;
		}
	}
	return false;
}

static bool match_name(const char *pattern, const char *name, char stop, int64_t *steps)
{
	size_t same = 0;

	while (!at_end(name + same, stop) && name[same] == pattern[same])
		same++;
	*steps -= (int64_t)same / 4;
	return (at_end(name + same, stop) && at_end(pattern + same, stop)) ||
	       match_wildcards(pattern, name, stop, steps);
}

bool glob_match_text(const char *pattern, const char *text, int64_t *steps)
{
	return match_name(pattern, text, '\0', steps);
}

static const char *next_name(const char *name, int64_t *steps)
{
	const char *end = strchrnul(name, '/');

	*steps -= 1 + (end - name) / 32;
	return *end ? end + 1 : end;
}

/* The same as match_wildcards(), with names for characters. */
bool glob_match(const char *pattern, const char *path, int64_t *steps)
{
	const char *after_stars = NULL, *retry = NULL;

	pattern++;
	path++;
	while (--*steps >= 0) {
		if (pattern[0] == '*' && pattern[1] == '*' && at_end(pattern + 2, '/')) {
			after_stars = pattern = next_name(pattern, steps);
			retry = path;
		} else if (!*path) {
			return !*pattern;
		} else if (*pattern && match_name(pattern, path, '/', steps)) {
			pattern = next_name(pattern, steps);
			path = next_name(path, steps);
		} else if (after_stars) {
			pattern = after_stars;
			path = retry = next_name(retry, steps);
		} else {
			return false;
		}
	}
	return false;
}
