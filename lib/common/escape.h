/* SPDX-License-Identifier: MIT */
/* Makes untrusted bytes into printable UTF-8, by writing the others as %XX. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The room that `length` bytes may need once escaped, with the final NUL. */
#define ESCAPED_SIZE(length) (3 * (length) + 1)

/*
 * For cgroup and process names: escapes control characters (C0, DEL and C1), bytes that are not
 * UTF-8, and `%`, so that distinct names stay distinct. Returns the length written.
 */
size_t escape_name(const char *name, char *escaped);

/* For messages, which may quote names that are escaped already: leaves `%` alone. */
size_t escape_text(const char *text, char *escaped);

/* Whether it has only bytes from the space to the tilde, so that escape_text() changes nothing. */
bool is_printable_ascii(const char *text, size_t length);

/* The length of the UTF-8 character beyond ASCII at `bytes`, or 0 if there is none. */
size_t utf8_length(const char *bytes);

/* Undoes escape_name() in place. Returns -EINVAL for a bad escape, or for %00. */
int unescape_name(char *name);
