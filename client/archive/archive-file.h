/* SPDX-License-Identifier: MIT */
/* An export or an archive's directory, opened to be answered from. Nothing in it is trusted. */
#pragma once

#include "archive/settings.h"
#include "query/answer.h"

/* Start from zeros. It must not move once it is open. */
struct archive_file {
	struct answer_context context;
	struct store store;
	char *path;

	struct archive_settings settings;
	char *settings_text;
	struct reach reach;
	struct path_table paths;
	struct block_source no_memory;
};

/* Close it even if this fails. */
int archive_file_open(struct archive_file *file, const char *path, struct error *error);
void archive_file_close_at(struct archive_file *file);

/* A daemon may be adding to it. Call this before each answer. */
int archive_file_refresh(struct archive_file *file, struct error *error);

/* Returns 1 with the answer's next piece, or 0 at its end. */
int archive_file_next(struct archive_file *file, struct answer *answer, struct text *text,
		      struct error *error);

void archive_file_status(const struct archive_file *file, struct text *text);
