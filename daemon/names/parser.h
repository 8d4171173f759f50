/* SPDX-License-Identifier: MIT */
/*
 * Reads and parses JSON files in a child process, which has no capability. A file that takes the
 * parser over, or crashes it, gains nothing, and the secrets in these files end with that process.
 */
#pragma once

#include "helper/child.h"
#include "names/formats.h"

/* Start from zeros. The process starts when it is first needed. */
struct parser {
	pid_t pid;
	int socket;
};

/* Like format_parse(), for the first `size` bytes of a file. Some records may precede a failure. */
int parser_run(struct parser *parser, int file, size_t size, enum name_format format,
	       const char *id, const struct record_sink *sink);

void parser_stop(struct parser *parser);
