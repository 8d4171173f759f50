/* SPDX-License-Identifier: MIT */
/* Matches a compiled pattern against the names in a path. */
#include "labels/pattern.h"

static bool starts_with(struct substring text, struct substring word)
{
	return text.length >= word.length && text.start[0] == word.start[0] &&
	       memcmp(text.start, word.start, word.length) == 0;
}

static size_t measure_choice(const char *words, struct substring text)
{
	size_t longest = 0;

	while (*words) {
		struct substring word = { words, (size_t)(strchrnul(words, '|') - words) };

		if (word.length > longest && starts_with(text, word))
			longest = word.length;
		words += word.length + (words[word.length] == '|');
	}
	return longest;
}

/* The length that a token takes at first from the start of `text`, or -1 if it does not match. */
static ssize_t measure(const struct token *token, struct substring text)
{
	size_t length = 0;

	if (token->kind == TOKEN_WILDCARD && !token->type)
		return 0;
	if (text.length == 0)
		return -1;
	switch (token->kind) {
	case TOKEN_LITERAL:
		length = starts_with(text, token->text) ? token->text.length : 0;
		break;
	case TOKEN_CHOICE:
		length = measure_choice(token->text.start, text);
		break;
	case TOKEN_MEASURED:
		length = token->type->measure(text);
		break;
	case TOKEN_WILDCARD:
		length = 1;
		break;
	}
	return length > 0 ? (ssize_t)length : -1;
}

/* Where a wildcard that failed when it ended at `at` may end next. NULL if nowhere. */
static const char *widen(const struct token *wildcard, const struct token *last, const char *at,
			 const char *end)
{
	const struct token *next = wildcard + 1;

	if (at++ == end)
		return NULL;
	if (wildcard == last)
		return end;
	if (next->kind != TOKEN_LITERAL)
		return at;
	if (next == last)
		return (size_t)(end - at) >= next->text.length ? end - next->text.length : NULL;
	return memchr(at, next->text.start[0], (size_t)(end - at));
}

static bool match_tokens(const struct token *token, const struct token *last, struct substring name,
			 struct substring *captured)
{
	const char *at = name.start, *end = at + name.length, *wildcard_end = NULL;
	const struct token *wildcard = NULL;

	for (; token <= last || at < end; token++) {
		struct substring rest = { at, (size_t)(end - at) };
		ssize_t length = token <= last ? measure(token, rest) : -1;

		if (length >= 0) {
			if (token->capture >= 0)
				captured[token->capture] = (struct substring){ at, (size_t)length };
			at += length;
			if (token->kind == TOKEN_WILDCARD) {
				wildcard = token;
				wildcard_end = at;
			}
			continue;
		}
		at = wildcard ? widen(wildcard, last, wildcard_end, end) : NULL;
		if (!at)
			return false;
		if (wildcard->capture >= 0)
			captured[wildcard->capture].length += (size_t)(at - wildcard_end);
		token = wildcard;
		wildcard_end = at;
	}
	return true;
}

static bool match_segments(const struct pattern *pattern, size_t first, size_t count,
			   const struct substring *names, struct substring *captured)
{
	for (size_t i = 0; i < count; i++) {
		const struct segment *segment = &pattern->segments[first + i];
		const struct token *tokens = &pattern->tokens[segment->first_token];

		if (names[i].length < segment->shortest ||
		    !match_tokens(tokens, tokens + segment->token_count - 1, names[i], captured))
			return false;
	}
	return true;
}

/* How many of `names` in a row the `**` can take. */
static size_t count_repeats(const struct pattern *pattern, const struct substring *names,
			    size_t most, struct substring *captured)
{
	size_t count = 0;

	if (pattern->segments[pattern->repeated].token_count == 1)
		return most;
	while (count < most &&
	       match_segments(pattern, pattern->repeated, 1, &names[count], captured))
		count++;
	return count;
}

ssize_t pattern_match(const struct pattern *pattern, const struct substring *names,
		      size_t name_count, struct substring captured[PATTERN_CAPTURES_MAX])
{
	size_t head = pattern->repeated, tail, repeats;

	if (name_count < head || !match_segments(pattern, 0, head, names, captured))
		return -1;
	if (head == pattern->segment_count)
		return (ssize_t)head;
	tail = pattern->segment_count - head - 1;
	if (name_count < head + tail)
		return -1;
	repeats = count_repeats(pattern, &names[head], name_count - head - tail, captured);
	do {
		if (match_segments(pattern, head + 1, tail, &names[head + repeats], captured))
			return (ssize_t)(head + repeats + tail);
	} while (repeats-- > 0);
	return -1;
}
