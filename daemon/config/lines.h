/* SPDX-License-Identifier: MIT */
/* Turns a file as an editor saved it into clean lines. */
#pragma once

#include "common/error.h"

#define BLANKS " \t"

/* Start with `at` and `end` around the file's text, and `line` with room for it and a NUL. */
struct config_lines {
	const char *at, *end;
	char *line;
	unsigned number;   /* of the line where `line`, or the fault, starts */
	unsigned consumed; /* lines so far */
};

/*
 * Gives the next line that says something: without indentation, comment and the quotes around
 * words, and with its continuations. Returns 1, 0 at the end, or -EINVAL.
 */
int config_lines_next(struct config_lines *lines, struct error *error);
