/* SPDX-License-Identifier: MIT */
/* Compiles the text of a pattern. match.c runs the result. */
#include "labels/pattern.h"

#include "common/escape.h"
#include "common/suggest.h"

struct compiler {
	struct pattern *pattern;
	size_t token_count, token_capacity, segment_capacity, capture_capacity;
	bool has_repeated;
	struct error *error;
};

static int add_token(struct compiler *compiler, struct token token)
{
	struct pattern *pattern = compiler->pattern;
	struct segment *segment = &pattern->segments[pattern->segment_count - 1];

	if (!GROW(pattern->tokens, compiler->token_capacity, compiler->token_count + 1))
		return error_no_memory(compiler->error);
	pattern->tokens[compiler->token_count++] = token;
	segment->token_count++;
	if (token.kind == TOKEN_LITERAL)
		segment->shortest += token.text.length;
	return 0;
}

/* Undoes %XX in place, since names are matched as the kernel has them. */
static int decode(struct compiler *compiler, char *text, struct substring *decoded)
{
	if (unescape_name(text) < 0 || strchr(text, '/'))
		return error_set(compiler->error, -EINVAL,
				 "%% starts the code of a byte in a name; write %%25 for itself");
	*decoded = (struct substring){ text, strlen(text) };
	return 0;
}

static int set_type(struct compiler *compiler, struct token *token, char *type)
{
	struct suggestion suggestion = { .typed = type };

	if (strchr(type, '|')) {
		if (type[0] == '|' || type[strlen(type) - 1] == '|' || strstr(type, "||"))
			return error_set(compiler->error, -EINVAL, "an empty choice in \"%s\"",
					 type);
		token->kind = TOKEN_CHOICE;
		return decode(compiler, type, &token->text);
	}
	for (token->type = capture_types; token->type->name; token->type++) {
		if (streq(token->type->name, type)) {
			token->kind = token->type->measure ? TOKEN_MEASURED : TOKEN_WILDCARD;
			return 0;
		}
		suggestion_offer(&suggestion, token->type->name);
	}
	return error_set(compiler->error, -EINVAL, "unknown type \"%s\" (the nearest is %s)", type,
			 suggestion.nearest);
}

/* `inside` is what stood between the braces. */
static int add_capture(struct compiler *compiler, char *inside)
{
	struct pattern *pattern = compiler->pattern;
	struct token token = { .kind = TOKEN_WILDCARD, .capture = -1, .type = capture_types };
	const char *name = strsep(&inside, ":");
	int r = inside ? set_type(compiler, &token, inside) : 0;

	if (r < 0)
		return r;
	if (!*name)
		return add_token(compiler, token);
	if (pattern->capture_count == PATTERN_CAPTURES_MAX)
		return error_set(compiler->error, -EINVAL, "more than %d captures",
				 PATTERN_CAPTURES_MAX);
	if (!GROW(pattern->captures, compiler->capture_capacity, pattern->capture_count + 1))
		return error_no_memory(compiler->error);
	token.capture = (int)pattern->capture_count++;
	pattern->captures[token.capture] =
		(struct capture){ name, token.type ? token.type->convert : NULL };
	return add_token(compiler, token);
}

static int add_literal(struct compiler *compiler, char *text)
{
	struct token token = { .kind = TOKEN_LITERAL, .capture = -1 };

	if (!*text)
		return 0;
	return decode(compiler, text, &token.text) ?: add_token(compiler, token);
}

/* Adds the literal text at `*text` and the wildcard or capture after it, and moves past them. */
static int add_next_tokens(struct compiler *compiler, char **text)
{
	char special = (*text)[strcspn(*text, "*{}")], *inside;
	int r = add_literal(compiler, strsep(text, "*{}"));

	if (r < 0 || !special)
		return r;
	if (special == '*' && **text == '*')
		return error_set(compiler->error, -EINVAL, "** must come right after a /");
	if (special == '*')
		return add_token(compiler, (struct token){ .kind = TOKEN_WILDCARD, .capture = -1 });
	inside = strsep(text, "}");
	if (special == '}' || !*text || strchr(inside, '{'))
		return error_set(compiler->error, -EINVAL,
				 "braces must pair up, within the name of one cgroup");
	return add_capture(compiler, inside);
}

static int mark_repeated(struct compiler *compiler, const char *text)
{
	if (compiler->has_repeated)
		return error_set(compiler->error, -EINVAL,
				 "** may stand once, in a pattern that starts with /");
	if (strchr(text, '{'))
		return error_set(compiler->error, -EINVAL, "a name with ** can have no capture");
	compiler->has_repeated = true;
	compiler->pattern->repeated = compiler->pattern->segment_count;
	return 0;
}

static int add_segment(struct compiler *compiler, char *text)
{
	struct pattern *pattern = compiler->pattern;
	int r = 0;

	if (!*text)
		return error_set(compiler->error, -EINVAL, "no cgroup has an empty name, as in //");
	if (skip_prefix(text, "**"))
		r = mark_repeated(compiler, text++);
	if (!GROW(pattern->segments, compiler->segment_capacity, pattern->segment_count + 1))
		return error_no_memory(compiler->error);
	pattern->segments[pattern->segment_count++] =
		(struct segment){ .first_token = compiler->token_count };
	while (r == 0 && text)
		r = add_next_tokens(compiler, &text);
	return r;
}

int pattern_compile(const char *text, struct pattern *pattern, struct error *error)
{
	struct compiler compiler = { .pattern = pattern, .error = error };
	char *rest;
	int r = 0;

	*pattern = (struct pattern){ 0 };
	if (asprintf(&rest, "%s%s", text[0] == '/' ? "" : "/**/", text) < 0)
		return error_no_memory(error);
	pattern->text = rest++;
	while (r == 0 && rest && *rest)
		r = add_segment(&compiler, strsep(&rest, "/"));
	if (!compiler.has_repeated)
		pattern->repeated = pattern->segment_count;
	return r;
}

void pattern_clear(struct pattern *pattern)
{
	free(pattern->text);
	free(pattern->tokens);
	free(pattern->segments);
	free(pattern->captures);
	*pattern = (struct pattern){ 0 };
}
