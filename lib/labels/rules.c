/* SPDX-License-Identifier: MIT */
#include "labels/rules.h"

#include <ctype.h>

#include "common/escape.h"

#define BLANKS " \t"

static const char *const reserved_names[] = {
	/* The other fields of a row. */
	"cgroup", "id", "state", "delta", "self", "total", "metrics", "raw", "self_raw", "per_cpu",
	"folded",
	/* Prometheus gives these a meaning, as it does every name that starts with __. */
	"job", "instance", "le", "quantile"
};

static void rule_free(struct label_rule *rule)
{
	pattern_clear(&rule->pattern);
	free(rule->assignments);
	free(rule->text);
	free(rule->name);
	free(rule);
}

DEFINE_CLEANUP(struct label_rule *, rule_free)

struct label_rules *label_rules_new(void)
{
	CLEANUP(label_rules_free) struct label_rules *rules = calloc(1, sizeof(*rules));

	for (const struct builtin_label_rule *rule = builtin_label_rules; rules && rule->name;
	     rule++)
		if (label_rules_define(rules, rule->name, rule->text, NULL) < 0)
			return NULL;
	return TAKE(rules);
}

void label_rules_free(struct label_rules *rules)
{
	if (!rules)
		return;
	for (size_t i = 0; i < rules->count; i++)
		rule_free(rules->rules[i]);
	for (size_t i = 0; i < rules->name_count; i++)
		free(rules->names[i]);
	free(rules);
}

static int check_name(const char *name, struct error *error)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

	if (!islower((unsigned char)name[0]) || name[length] || length > LABEL_NAME_MAX)
		return error_set(error, -EINVAL,
				 "\"%s\" is no name: that is a letter, then letters, digits and _, "
				 "in lower case and up to %d in all",
				 name, LABEL_NAME_MAX);
	return 0;
}

/* The index of a label's name, which is added if it is new. */
static int intern_label(struct label_rules *rules, const char *name, struct error *error)
{
	for (size_t i = 0; i < rules->name_count; i++)
		if (streq(rules->names[i], name))
			return (int)i;
	if (check_name(name, error) < 0)
		return -EINVAL;
	for (size_t i = 0; i < ARRAY_SIZE(reserved_names); i++)
		if (streq(name, reserved_names[i]))
			return error_set(error, -EINVAL,
					 "the name \"%s\" is reserved in rows or in Prometheus",
					 name);
	if (rules->name_count == LABEL_NAMES_MAX)
		return error_set(error, -EINVAL, "more than %d label names, with the built-in ones",
				 LABEL_NAMES_MAX);
	rules->names[rules->name_count] = strdup(name);
	if (!rules->names[rules->name_count])
		return error_no_memory(error);
	return (int)rules->name_count++;
}

static int assign(struct label_rules *rules, struct label_rule *rule, const char *name,
		  const char *constant, struct error *error)
{
	int label = intern_label(rules, name, error);

	if (label < 0)
		return label;
	for (size_t i = 0; i < rule->assignment_count; i++)
		if (rule->assignments[i].label == (size_t)label)
			return error_set(error, -EINVAL, "the label %s is given twice", name);
	if (!GROW(rule->assignments, rule->assignment_capacity, rule->assignment_count + 1))
		return error_no_memory(error);
	rule->assignments[rule->assignment_count++] =
		(struct assignment){ (size_t)label, constant };
	return 0;
}

/* Reads the NAME=VALUE or NAME="VALUE" at `*rest`, and moves past it. */
static int parse_constant(struct label_rules *rules, struct label_rule *rule, char **rest,
			  struct error *error)
{
	char *name, *value, quote[2] = "";

	if ((*rest)[strcspn(*rest, "=" BLANKS)] != '=')
		return error_set(error, -EINVAL,
				 "expected NAME=VALUE at \"%s\"; a space in a pattern is %%20",
				 *rest);
	name = strsep(rest, "=");
	if (**rest == '"' || **rest == '\'')
		quote[0] = *(*rest)++;
	value = strsep(rest, quote[0] ? quote : BLANKS ",");
	if (quote[0] && !*rest)
		return error_set(error, -EINVAL, "the value of %s lacks its closing quote", name);
	if (strpbrk(value, "{}"))
		return error_set(error, -EINVAL,
				 "the value of %s is fixed text; captures go in the pattern", name);
	if (unescape_name(value) < 0)
		return error_set(error, -EINVAL, "write %%25 for %% in the value of %s", name);
	return assign(rules, rule, name, value, error);
}

static int parse_rule(struct label_rules *rules, struct label_rule *rule, struct error *error)
{
	char *rest = rule->text + strspn(rule->text, BLANKS);
	int r = pattern_compile(strsep(&rest, BLANKS), &rule->pattern, error);

	for (size_t i = 0; r == 0 && i < rule->pattern.capture_count; i++)
		r = assign(rules, rule, rule->pattern.captures[i].name, NULL, error);
	while (r == 0 && rest && *(rest += strspn(rest, BLANKS ",")))
		r = parse_constant(rules, rule, &rest, error);
	if (r == 0 && rule->assignment_count == 0)
		return error_set(
			error, -EINVAL,
			"gives no label; put {NAME} in the pattern, or NAME=VALUE after it");
	return r;
}

static bool remove_rule(struct label_rules *rules, const char *name)
{
	for (size_t i = 0; i < rules->count; i++) {
		if (!streq(rules->rules[i]->name, name))
			continue;
		rule_free(rules->rules[i]);
		for (rules->count--; i < rules->count; i++)
			rules->rules[i] = rules->rules[i + 1];
		return true;
	}
	return false;
}

int label_rules_define(struct label_rules *rules, const char *name, const char *text,
		       struct error *error)
{
	CLEANUP(rule_free) struct label_rule *rule = NULL;
	int r;

	if (check_name(name, error) < 0)
		return -EINVAL;
	if (!text[strspn(text, BLANKS)])
		return remove_rule(rules, name) ? 0 : error_set(error, -EINVAL, "needs a pattern");
	rule = calloc(1, sizeof(*rule));
	if (!rule)
		return error_no_memory(error);
	rule->name = strdup(name);
	rule->text = strdup(text);
	if (!rule->name || !rule->text)
		return error_no_memory(error);
	r = parse_rule(rules, rule, error);
	if (r < 0)
		return r;
	remove_rule(rules, name);
	if (rules->count == LABEL_RULES_MAX)
		return error_set(error, -EINVAL, "more than %d rules, with the built-in ones",
				 LABEL_RULES_MAX);
	rules->rules[rules->count++] = TAKE(rule);
	return 0;
}
