/* SPDX-License-Identifier: MIT */
/*
 * The members that several replies have, written straight into the text. Each is followed by a
 * comma: see text_close(). A `key` has its quotes and its colon.
 */
#pragma once

#include "encode/encode.h"

static inline void write_integer(struct text *text, const char *key, uint64_t number)
{
	text_string(text, key);
	text_integer(text, number);
	text_string(text, ",");
}

static inline void write_key(struct text *text, const char *name)
{
	text_string(text, "\"");
	text_string(text, name);
	text_string(text, "\":");
}

static inline void write_printable(struct text *text, const char *key, const char *printable)
{
	text_string(text, key);
	text_quoted(text, printable);
	text_string(text, ",");
}

/* Opens the reply, and says which intervals it is of and how it is grouped. */
void write_heading(struct text *text, const struct view *view);

/* A member for each of a path's labels; or, with a `key`, one object of them if there are any. */
void write_labels(struct text *text, const char *key, struct cgroup_path *path);

/* Nothing for NULL. */
void write_layout(struct text *text, const struct layout *layout);

void write_group_labels(struct text *text, const char *key, const struct group_by *by,
			const struct row_group *group);
