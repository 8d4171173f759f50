/* SPDX-License-Identifier: MIT */
#include "events/tables/index.h"

#include <ctype.h>
#include <fts.h>

#include "events/tables/file.h"
#include "model/event.h"

#define FILES_MAX 8192
#define MIB_MAX 256
#define DEPTH_MAX 5

#define NAME_FIELD "\"EventName\""

DEFINE_CLEANUP(FTS *, fts_close)

/* To parse all the JSON would take seconds, and nothing is counted by what is found here. */
static void add_names(FILE *out, char *text, const char *folder)
{
	while ((text = strstr(text, NAME_FIELD))) {
		size_t length;

		text += strlen(NAME_FIELD);
		text += strspn(text, ": \t\r\n");
		if (*text != '"')
			continue;
		length = strcspn(++text, "\"");
		if (length == 0 || length >= EVENT_NAME_SIZE)
			continue;
		for (size_t i = 0; i < length; i++)
			text[i] = (char)tolower((unsigned char)text[i]);
		fprintf(out, "%.*s%c%.32s%c", (int)length, text, '\0', folder, '\0');
	}
}

static int add_files(FILE *out, FTS *walk, struct error *error)
{
	struct table_allowance allowance = { .files_max = FILES_MAX, .mib_max = MIB_MAX };
	FTSENT *entry;

	while ((entry = fts_read(walk))) {
		auto_free char *text = NULL;
		int r;

		if (entry->fts_level == DEPTH_MAX)
			fts_set(walk, entry, FTS_SKIP);
		if (entry->fts_info != FTS_F || !table_file_has_events(entry->fts_name))
			continue;
		r = table_file_read(entry->fts_path, &allowance, &text, error);
		if (r < 0)
			return r;
		add_names(out, text, entry->fts_parent->fts_name);
	}
	return 0;
}

int table_index_build(const char *directory, char **index, struct error *error)
{
	char x86[PATH_MAX], arm64[PATH_MAX];
	CLEANUP(fts_close) FTS *walk = NULL;
	auto_free char *text = NULL;
	size_t size;
	FILE *out;
	int r;

	snprintf(x86, sizeof(x86), "%s/x86", directory);
	snprintf(arm64, sizeof(arm64), "%s/arm64", directory);
	walk = fts_open((char *[]){ x86, arm64, NULL }, FTS_LOGICAL | FTS_NOCHDIR, NULL);
	out = walk ? open_memstream(&text, &size) : NULL;
	if (!out)
		return error_no_memory(error);
	r = add_files(out, walk, error);
	if (ferror(out) | fclose(out) || !text)
		return error_no_memory(error);
	if (r == 0)
		*index = TAKE(text);
	return r;
}
