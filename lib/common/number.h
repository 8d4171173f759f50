/* SPDX-License-Identifier: MIT */
/* Whole numbers in base 10 or 16: digits alone, with no blank, sign or prefix. */
#pragma once

#include "common/error.h"

/*
 * Reads the digits at `*text`, and moves past them. Returns -EINVAL if there are none. Past 64
 * bits it returns -ERANGE, and still moves.
 */
int number_scan(const char **text, unsigned base, uint64_t *number);

/* The same for a text that is one number and nothing else. NULL is no number. */
int number_parse(const char *text, unsigned base, uint64_t *number);

/* A decimal number that a user typed. Any failure is -EINVAL. */
int number_parse_range(const char *text, uint64_t least, uint64_t most, uint64_t *number,
		       struct error *error);

/* The decimal number after any blanks, as the kernel writes one. 0 if none fits an int. */
int number_leading(const char *text);

/* The byte that the two hex digits at `text` stand for, or -EINVAL. */
int number_hex_byte(const char *text);
