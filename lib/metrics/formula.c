/* SPDX-License-Identifier: MIT */
#include "metrics/formula.h"

#include <ctype.h>
#include <math.h>

/* Each level of nesting holds at most the left sides of one sum and one product. */
#define STACK_SIZE (2 * (FORMULA_DEPTH_MAX + 1) + 1)

struct parser {
	const char *at;
	unsigned depth;
	struct formula *formula;
	size_t step_capacity, key_capacity;
	struct error *error;
};

static int parse_sum(struct parser *parser);

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t");
	return *parser->at;
}

static int expected(const struct parser *parser, const char *what)
{
	if (!*parser->at)
		return error_set(parser->error, -EINVAL, "expected %s at the end", what);
	return error_set(parser->error, -EINVAL, "expected %s at \"%s\"", what, parser->at);
}

static int emit(struct parser *parser, struct formula_step step)
{
	struct formula *formula = parser->formula;

	if (formula->step_count == FORMULA_STEPS_MAX)
		return error_set(parser->error, -EINVAL, "more than %d operands and operators",
				 FORMULA_STEPS_MAX);
	if (!GROW(formula->steps, parser->step_capacity, formula->step_count + 1))
		return error_no_memory(parser->error);
	formula->steps[formula->step_count++] = step;
	return 0;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static int parse_name(struct parser *parser)
{
	struct formula *formula = parser->formula;
	size_t length = word_length(parser->at);
	auto_free char *key = strndup(parser->at, length);

	if (length == 0)
		return expected(parser, "a number, an event's key or (");
	if (!key || !GROW(formula->keys, parser->key_capacity, formula->key_count + 1))
		return error_no_memory(parser->error);
	parser->at += length;
	for (char *c = key; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	if (streq(key, "interval_ns"))
		return emit(parser, (struct formula_step){ .operation = STEP_INTERVAL_NS });
	if (streq(key, "interval_s"))
		return emit(parser, (struct formula_step){ .operation = STEP_INTERVAL_S });
	formula->keys[formula->key_count++] = TAKE(key);
	return emit(parser, (struct formula_step){ .operation = STEP_COUNT,
						   .key = (unsigned)formula->key_count - 1 });
}

static int parse_operand(struct parser *parser)
{
	double number;
	char *end;

	if (!isdigit((unsigned char)*parser->at) && *parser->at != '.')
		return parse_name(parser);
	errno = 0;
	number = strtod(parser->at, &end);
	/* A key may start with a digit, as those of the 9p tracepoints do. */
	if (end == parser->at || word_length(end) > 0)
		return parse_name(parser);
	if (errno == ERANGE)
		return expected(parser, "a number between 1e-307 and 1e308");
	parser->at = end;
	return emit(parser, (struct formula_step){ .operation = STEP_NUMBER, .number = number });
}

/* NOLINTBEGIN(misc-no-recursion): FORMULA_DEPTH_MAX bounds it. */
static int parse_factor(struct parser *parser)
{
	char first = peek(parser);
	int r;

	if (first != '(' && first != '-')
		return parse_operand(parser);
	if (++parser->depth > FORMULA_DEPTH_MAX)
		return error_set(parser->error, -EINVAL, "nested more than %d deep",
				 FORMULA_DEPTH_MAX);
	parser->at++;
	r = first == '(' ? parse_sum(parser) : parse_factor(parser);
	if (r < 0)
		return r;
	parser->depth--;
	if (first == '-')
		return emit(parser, (struct formula_step){ .operation = STEP_NEGATE });
	if (peek(parser) != ')')
		return expected(parser, "one of + - * / )");
	parser->at++;
	return 0;
}

static int parse_product(struct parser *parser)
{
	int r = parse_factor(parser);

	while (r == 0 && (peek(parser) == '*' || peek(parser) == '/')) {
		struct formula_step step = { .operation = *parser->at++ == '*' ? STEP_MULTIPLY
									       : STEP_DIVIDE };

		r = parse_factor(parser) ?: emit(parser, step);
	}
	return r;
}

static int parse_sum(struct parser *parser)
{
	int r = parse_product(parser);

	while (r == 0 && (peek(parser) == '+' || peek(parser) == '-')) {
		struct formula_step step = { .operation = *parser->at++ == '+' ? STEP_ADD
									       : STEP_SUBTRACT };

		r = parse_product(parser) ?: emit(parser, step);
	}
	return r;
}
/* NOLINTEND(misc-no-recursion) */

int formula_compile(const char *text, struct formula *formula, struct error *error)
{
	struct parser parser = { .at = text, .formula = formula, .error = error };
	int r;

	*formula = (struct formula){ 0 };
	r = parse_sum(&parser);
	if (r == 0 && peek(&parser))
		return expected(&parser, "one of + - * /");
	return r;
}

void formula_clear(struct formula *formula)
{
	for (size_t i = 0; i < formula->key_count; i++)
		free(formula->keys[i]);
	free(formula->keys);
	free(formula->steps);
	*formula = (struct formula){ 0 };
}

double formula_compute(const struct formula *formula, const uint8_t *events, const double *counts,
		       uint64_t interval_ns)
{
	double stack[STACK_SIZE], *below = stack, top = 0;

	/* NOLINTBEGIN(clang-analyzer-core.*): the parser emits operands before their operator. */
	for (size_t i = 0; i < formula->step_count; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (step->operation < STEP_NEGATE)
			*below++ = top;
		switch (step->operation) {
		case STEP_NUMBER:
			top = step->number;
			break;
		case STEP_COUNT:
			top = counts[events[step->key]];
			break;
		case STEP_INTERVAL_NS:
			top = (double)interval_ns;
			break;
		case STEP_INTERVAL_S:
			top = (double)interval_ns / NS_PER_S;
			break;
		case STEP_NEGATE:
			top = -top;
			break;
		case STEP_ADD:
			top = *--below + top;
			break;
		case STEP_SUBTRACT:
			top = *--below - top;
			break;
		case STEP_MULTIPLY:
			top = *--below * top;
			break;
		case STEP_DIVIDE:
			top = *--below / top;
			break;
		}
		/* Checked at each step, or 1 / (1 / 0) would pass for a measured 0. */
		if (!isfinite(top))
			return NAN;
	}
	/* NOLINTEND(clang-analyzer-core.*) */
	return top == 0 ? 0 : top; /* never -0 */
}
