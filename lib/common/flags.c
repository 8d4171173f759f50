/* SPDX-License-Identifier: MIT */
#include "common/flags.h"

#include "common/suggest.h"

static int refuse_flag(const struct flag_parser *parser, const char *name, struct error *error)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < parser->flag_count; i++) {
		struct flag flag = parser->flag_at(i);

		if (parser->is_apt && !parser->is_apt(i, parser->userdata))
			continue;
		/* An abbreviation is nearer to its flag than the count of edits says. */
		if (skip_prefix(flag.name, name) && strlen(name) > strlen("--"))
			suggestion = (struct suggestion){ .typed = flag.name };
		suggestion_offer(&suggestion, flag.name);
		suggestion.typed = name;
	}
	if (suggestion.distance > strlen(name) / 2)
		return error_set(error, -EINVAL, "unknown flag %s; see --help", name);
	return error_set(error, -EINVAL, "unknown flag %s (the nearest is %s); see --help", name,
			 suggestion.nearest);
}

static int find_flag(const struct flag_parser *parser, const char *word, size_t *index,
		     struct error *error)
{
	char name[SUGGESTION_SIZE];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(word, "="), word);
	for (char *c = name; (c = strchr(c, '_'));)
		*c = '-';
	for (*index = 0; *index < parser->flag_count; ++*index) {
		struct flag flag = parser->flag_at(*index);

		if (word[1] == flag.letter || streq(name, flag.name))
			return 0;
	}
	return refuse_flag(parser, name, error);
}

/* The value in the same word as its flag, or NULL. */
static const char *attached_value(const char *word)
{
	const char *equals = strchr(word, '=');

	if (word[1] != '-')
		return word[2] ? word + 2 : NULL;
	return equals ? equals + 1 : NULL;
}

int flag_next(struct flag_parser *parser, struct flag_use *use, struct error *error)
{
	const char *word, *value;
	struct flag flag;

	if (parser->next < parser->end && !parser->only_operands && streq(*parser->next, "--")) {
		parser->only_operands = true;
		parser->next++;
	}
	if (parser->next >= parser->end)
		return 0;
	word = *parser->next++;
	*use = (struct flag_use){ FLAG_OPERAND, word };
	if (parser->only_operands || word[0] != '-' || !word[1])
		return 1;
	if (find_flag(parser, word, &use->index, error) < 0)
		return -EINVAL;

	flag = parser->flag_at(use->index);
	value = attached_value(word);
	if (value && !flag.argument)
		return error_set(error, -EINVAL, "%s takes no value", flag.name);
	if (!value && flag.argument && parser->next == parser->end)
		return flag_refuse_missing(&flag, error);
	use->value = value ?: flag.argument ? *parser->next++ : "";
	return 1;
}

int flag_refuse_missing(const struct flag *flag, struct error *error)
{
	return error_set(error, -EINVAL, "%s needs a value: %s", flag->name, flag->argument);
}

void flag_print_help(FILE *out, const struct flag *flag, int column)
{
	int used = flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "      ");

	used += fprintf(out, "%s %s", flag->name, flag->argument ?: "");
	fprintf(out, "%*s%s\n", MAX(column - used, 1), "", flag->help);
}
