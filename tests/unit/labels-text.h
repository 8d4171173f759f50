/* SPDX-License-Identifier: MIT */
#pragma once

#include "../support/unit.h"
#include "labels/labels.h"

static inline int compare_labels(const void *a, const void *b)
{
	return strcmp(((const struct label *)a)->name, ((const struct label *)b)->name);
}

/* All labels of a path as "a=1 b=2", sorted by name. Valid until the next call. */
static inline const char *labels_text(const struct label_rules *rules, const char *path)
{
	static char text[2048];
	auto_free struct labels *labels = labels_from_path(rules, path);
	size_t length = 0;

	ck_assert_ptr_nonnull(labels);
	qsort(labels->items, labels->count, sizeof(struct label), compare_labels);
	text[0] = '\0';
	for (size_t i = 0; i < labels->count; i++) {
		length += (size_t)snprintf(text + length, sizeof(text) - length, "%s%s=%s",
					   i ? " " : "", labels->items[i].name,
					   labels->items[i].value);
		ck_assert_uint_lt(length, sizeof(text));
	}
	return text;
}
