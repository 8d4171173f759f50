/* SPDX-License-Identifier: MIT */
/* Untrusted text on its way to a terminal. Everything that cgperfctl shows passes through here. */
#pragma once

#include <errno.h>
#include <stdarg.h>

#include "common/error.h"
#include "util/glyphs.h"

/*
 * Formats, then writes as %XX whatever the locale cannot print or would reorder a line. Release it
 * with free(). NULL if out of memory.
 */
char *terminal_format(const char *format, ...) PRINTF(1, 2);
char *terminal_vformat(const char *format, va_list arguments) PRINTF(1, 0);

/* For a heading. It changes ASCII letters only, whatever the locale. */
void upper_case(char *text);

/* The width of the terminal that `out` is, or SIZE_MAX if it is none. */
size_t terminal_columns(FILE *out);

/*
 * Writes a result of terminal_format(), and breaks it between words so that each line has at most
 * `columns`, besides `indent` spaces before all but the first. A word that is wider is shortened.
 */
void print_wrapped(FILE *out, const char *text, size_t columns, size_t indent);

/* Both add the newline. On a terminal, the first is wrapped. */
void print_line(FILE *out, const char *format, ...) PRINTF(2, 3);
void print_json(FILE *out, const char *json);

/* A line on stderr, after the program's name. */
void notice(const char *format, ...) PRINTF(1, 2);

/* For `return complain(r, "%s", error.text);`. */
#define complain(code, ...)          \
	({                           \
		int code_ = (code);  \
		notice(__VA_ARGS__); \
		code_;               \
	})

/* The same for a request that failed, with the times in its error made local. */
int complain_of_request(int code, const struct error *error);

#define complain_no_memory() complain(-ENOMEM, "out of memory")

/* Complains if anything written to `out` was lost. */
int flush_output(FILE *out);
