/* SPDX-License-Identifier: MIT */
#include "common/suggest.h"

#include <ctype.h>

#include "common/util.h"

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The optimal string alignment distance, keeping three rows of its table. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][SUGGESTION_SIZE] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *third = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], third[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t length = strlen(name), distance;

	if (length >= SUGGESTION_SIZE)
		return;
	distance = edit_distance(suggestion->typed, strnlen(suggestion->typed, SUGGESTION_SIZE),
				 name, length);
	if (suggestion->nearest[0] && distance >= suggestion->distance)
		return;
	memcpy(suggestion->nearest, name, length + 1);
	suggestion->distance = distance;
}
