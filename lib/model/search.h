/* SPDX-License-Identifier: MIT */
/*
 * Finds cgroups by words, in any case. A short name such as "shop/checkout" or "vm:db1" is made of
 * labels, so words end at slashes and colons, and each may be found anywhere.
 */
#pragma once

#include "common/util.h"

#define SEARCH_SIZE 256
#define SEARCH_WORDS_MAX 16 /* the last has the rest of the text */

/* All zeros finds everything. */
struct search {
	char words[SEARCH_SIZE]; /* each with its NUL */
	uint8_t starts[SEARCH_WORDS_MAX];
	unsigned count;
	unsigned kinds; /* a bit for each word that came before a colon */
};

/* A text that does not fit is cut. */
void search_init(struct search *search, const char *text);

/* Both take a bit for each word that was found so far, and add those that they find. */
unsigned search_text(const struct search *search, unsigned found, const char *text);
unsigned search_label(const struct search *search, unsigned found, const char *name,
		      const char *value);

static inline bool search_is_met(const struct search *search, unsigned found)
{
	return found == (1U << search->count) - 1;
}
