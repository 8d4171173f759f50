/* SPDX-License-Identifier: MIT */
/* Totals in objects with short, plain keys, for agents such as collectd. */
#include <ctype.h>
#include <sha2.h>

#include "encode/counts.h"

#define DIGEST_DIGITS 32
#define HINT_MAX (KEYED_NAME_MAX - 1 - DIGEST_DIGITS)

static char plain_character(char character)
{
	if (character == '/')
		return ':';
	return isalnum((unsigned char)character) || strchr("._@-", character) ? character : '_';
}

/* Copies at most `limit` characters, and says whether the copy can be turned back. */
static bool copy_plainly(const char *path, size_t limit, char *name)
{
	bool faithful = true;

	for (; *path && limit > 0; path++, name++, limit--) {
		*name = plain_character(*path);
		faithful = faithful && (*name == *path || *path == '/');
	}
	*name = '\0';
	return faithful && !*path;
}

/* Tenants choose paths, so with a weaker hash one of them could take another's name. */
void keyed_name(const char *path, char name[KEYED_NAME_MAX + 1])
{
	size_t length = strlen(path);
	char digest[SHA256_DIGEST_STRING_LENGTH];

	if (streq(path, "/")) {
		memcpy(name, "root", sizeof("root"));
		return;
	}
	if (copy_plainly(path + 1, KEYED_NAME_MAX, name) && !streq(name, "root"))
		return;
	copy_plainly((length - 1 <= HINT_MAX ? path : strrchr(path, '/')) + 1, HINT_MAX, name);
	SHA256Data((const uint8_t *)path, length, digest);
	snprintf(strchr(name, '\0'), 1 + DIGEST_DIGITS + 1, "~%.*s", DIGEST_DIGITS, digest);
}

int encode_keyed(struct text *text, const struct view *view, size_t *done, int64_t *budget)
{
	struct count_writer counts;

	count_writer_init(&counts, text, view);
	if (*done == 0) {
		text_string(text, "{\"system\":");
		write_totals(&counts, &view->snapshot->system);
		text_string(text, "\"cgroups\":{");
	}
	while (*done < view->selection->row_count && !text->failure) {
		const struct row *row = view->selection->rows[(*done)++];
		char name[KEYED_NAME_MAX + 1];
		size_t length = text->length;

		keyed_name(row->path->text, name);
		text_quoted(text, name);
		text_string(text, ":");
		write_totals(&counts, row);
		if (!encode_spend(text, length, budget))
			return -EAGAIN;
	}
	text_close(text, "}}\n");
	return 0;
}
