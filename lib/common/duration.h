/* SPDX-License-Identifier: MIT */
/* Lengths of time as people write them. */
#pragma once

#include <stdint.h>

/*
 * Reads "200ms", "200 ms", "0.2s", "1h 30min" or "2" (seconds), in any letter case and whatever
 * the locale. Returns -EINVAL, or -ERANGE past 64 bits.
 */
int duration_parse(const char *text, uint64_t *ns);

#define DURATION_TEXT_SIZE 32

/* Writes `ns` exactly, in the largest unit that divides it. Returns `text`. */
const char *duration_format(uint64_t ns, char text[DURATION_TEXT_SIZE]);
