/* SPDX-License-Identifier: MIT */
#include "model/event-list.h"

#define SEPARATORS ", \t\n\r"

size_t event_list_next(const char **list)
{
	const char *item = *list + strspn(*list, SEPARATORS), *end;
	bool in_group = false, in_terms = false, quoted = false;

	for (end = item; *end && (in_group || in_terms || !strchr(SEPARATORS, *end)); end++) {
		if (*end == '\'' && in_terms)
			quoted = !quoted;
		else if (*end == '/' && !quoted)
			in_terms = !in_terms;
		else if (!in_terms && strchr("{}", *end))
			in_group = *end == '{';
	}
	*list = item;
	return (size_t)(end - item);
}
