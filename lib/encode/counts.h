/* SPDX-License-Identifier: MIT */
/* Writes the JSON objects that have a member for each event, which are most of a snapshot. */
#pragma once

#include "encode/encode.h"

struct count_key {
	size_t event;
	size_t length;
	char text[EVENT_NAME_SIZE + sizeof("\"\":")]; /* ready to copy */
};

struct count_writer {
	struct text *text;
	const struct snapshot *snapshot;
	size_t key_count;
	struct count_key keys[EVENTS_MAX];
};

void count_writer_init(struct count_writer *writer, struct text *text, const struct view *view);

/* Each writes an object and a comma. `amounts` belongs to the row, and has all events. */
void write_counts(const struct count_writer *writer, const struct row *row,
		  const struct amount *amounts);
void write_raw_counts(const struct count_writer *writer, const struct row *row,
		      const struct amount *amounts);
void write_totals(const struct count_writer *writer, const struct row *row);
