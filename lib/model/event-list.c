/* SPDX-License-Identifier: MIT */
#include "model/event-list.h"

size_t event_list_name_length(const char *text)
{
	bool in_terms = false, quoted = false;
	size_t length;

	for (length = 0; text[length]; length++) {
		quoted ^= in_terms && text[length] == '\'';
		in_terms ^= !quoted && text[length] == '/';
		if (!in_terms && strchr(EVENT_SEPARATORS "{}", text[length]))
			break;
	}
	return length;
}

size_t event_list_next(const char **list)
{
	const char *end = *list += strspn(*list, EVENT_SEPARATORS);

	for (bool in_group = false;; end++) {
		end += event_list_name_length(end);
		if (*end == '{' || *end == '}')
			in_group = *end == '{';
		else if (!*end || !in_group)
			return (size_t)(end - *list);
	}
}
