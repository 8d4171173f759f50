/* SPDX-License-Identifier: MIT */
/* Finds the nearest valid name for a misspelt one. */
#pragma once

#include <stddef.h>

#define SUGGESTION_SIZE 128

/* Start with `{ .typed = word }`, offer every valid name, then read `nearest`. */
struct suggestion {
	const char *typed;
	char nearest[SUGGESTION_SIZE]; /* empty until a name has been offered */
	size_t distance;	       /* in edits; a swap of neighbours is one, and case is none */
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
