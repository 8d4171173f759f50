/* SPDX-License-Identifier: MIT */
#include "model/search.h"

#define SEPARATORS " /:"

void search_init(struct search *search, const char *text)
{
	char *at = search->words;

	*search = (struct search){ 0 };
	snprintf(search->words, sizeof(search->words), "%s", text);
	while (*(at += strspn(at, SEPARATORS))) {
		search->starts[search->count++] = (uint8_t)(at - search->words);
		at += strcspn(at, SEPARATORS);
		if (!*at || search->count == SEARCH_WORDS_MAX)
			return;
		search->kinds |= (unsigned)(*at == ':') << (search->count - 1);
		*at++ = '\0';
	}
}

unsigned search_text(const struct search *search, unsigned found, const char *text)
{
	for (unsigned i = 0; i < search->count; i++)
		if (!(found & 1U << i) && strcasestr(text, search->words + search->starts[i]))
			found |= 1U << i;
	return found;
}

/* The "job" of "job:4242" is in the name of the label, job_id. */
unsigned search_label(const struct search *search, unsigned found, const char *name,
		      const char *value)
{
	if (search->kinds)
		found |= search_text(search, found, name) & search->kinds;
	return search_text(search, found, value);
}
