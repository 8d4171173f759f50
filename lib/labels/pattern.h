/* SPDX-License-Identifier: MIT */
/*
 * Patterns over cgroup paths, with captures. docs/configuration.md describes the language.
 *
 * Matching never goes back past the latest wildcard, and a pattern has one `**` at most, so the
 * time is at worst the length of the path times that of the pattern.
 */
#pragma once

#include "common/error.h"

#define PATTERN_CAPTURES_MAX 16

/* Bytes within a path that is not escaped. */
struct substring {
	const char *start;
	size_t length;
};

/* What a `{NAME:TYPE}` matches, and how that becomes a label's value. */
struct capture_type {
	const char *name;
	/* The length of the one match at the start of `text`, or 0. NULL if any text will do. */
	size_t (*measure)(struct substring text);
	/* Rewrites a value in place, never to a longer or an empty one. May be NULL. */
	void (*convert)(char *value);
};

/* Ends with an entry that has no name. */
extern const struct capture_type capture_types[];

struct token {
	enum {
		TOKEN_LITERAL,
		TOKEN_CHOICE,	/* the longest of the words in `text`, which are split by `|` */
		TOKEN_MEASURED, /* as `type` says */
		TOKEN_WILDCARD, /* as little text as will do; at least a byte if it has a `type` */
	} kind;
	int capture; /* an index into the pattern's captures, or -1 */
	const struct capture_type *type;
	struct substring text;
};

/* The pattern of one cgroup's name. */
struct segment {
	size_t first_token, token_count;
	size_t shortest; /* no shorter name matches */
};

struct pattern {
	char *text; /* what the tokens and the names point into */
	struct token *tokens;
	struct segment *segments;
	size_t segment_count;
	size_t repeated; /* the segment that is `**`, or segment_count if there is none */
	struct capture {
		const char *name;
		void (*convert)(char *value);
	} * captures;
	size_t capture_count;
};

/* Fails with -EINVAL or -ENOMEM. Either way, release the pattern with pattern_clear(). */
int pattern_compile(const char *text, struct pattern *pattern, struct error *error);
void pattern_clear(struct pattern *pattern);

/*
 * Finds the deepest cgroup that matches on the path made of `names`, and fills in `captured`.
 * Returns its depth, where `/` has 0, or -1 if there is none.
 */
ssize_t pattern_match(const struct pattern *pattern, const struct substring *names,
		      size_t name_count, struct substring captured[PATTERN_CAPTURES_MAX]);
