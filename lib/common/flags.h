/* SPDX-License-Identifier: MIT */
/*
 * The command lines of both programs. getopt will not do: it keeps state between calls, and takes
 * abbreviations that a flag added later would break.
 */
#pragma once

#include "common/error.h"

struct flag {
	char name[32];	      /* such as "--per-cpu", for which --per_cpu is taken too */
	char letter;	      /* 0 if it has no short form */
	const char *argument; /* what --help calls its value; NULL if it takes none */
	const char *help;
};

struct flag_parser {
	struct flag (*flag_at)(size_t index);
	size_t flag_count;
	char *const *next, *const *end; /* the words that are left */
	bool only_operands;		/* "--" has been passed */

	/* Whether to suggest that flag for a misspelt one. Without this, any may be. */
	bool (*is_apt)(size_t index, const void *userdata);
	const void *userdata;
};

#define FLAG_OPERAND SIZE_MAX

struct flag_use {
	size_t index;	   /* for flag_at(), or FLAG_OPERAND for a word that is no flag */
	const char *value; /* the operand or the flag's value; "" if the flag takes none */
};

/* Reads --depth=1, --depth 1, -n1, -n 1 or an operand. Returns 1, 0 at the end, or -EINVAL. */
int flag_next(struct flag_parser *parser, struct flag_use *use, struct error *error);

/* Says that the flag needs a value. Returns -EINVAL. */
int flag_refuse_missing(const struct flag *flag, struct error *error);

/* One line of --help, with the description starting at `column`. */
void flag_print_help(FILE *out, const struct flag *flag, int column);
