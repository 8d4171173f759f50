/* SPDX-License-Identifier: MIT */
/* The inside of struct label_rules: rules.c builds it, and labels.c applies it. */
#pragma once

#include "labels/labels.h"
#include "labels/pattern.h"

/* One label that a rule gives. The first are the pattern's captures, in their order. */
struct assignment {
	size_t label;	      /* an index into the names of the rule set */
	const char *constant; /* NULL for a capture; empty to take the label away */
};

struct label_rule {
	char *name;
	char *text; /* what the constants point into */
	struct pattern pattern;
	struct assignment *assignments;
	size_t assignment_count, assignment_capacity;
};

struct label_rules {
	char *names[LABEL_NAMES_MAX];
	size_t name_count;
	struct label_rule *rules[LABEL_RULES_MAX];
	size_t count;
};
