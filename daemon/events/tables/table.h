/* SPDX-License-Identifier: MIT */
/* The events of one model of CPU, from the JSON files in its folder. */
#pragma once

#include "events/tables/entry.h"

struct table;

/* Its entries can refer to the standard events, whose files are in `architecture` itself. */
int table_load(const char *architecture, const char *folder, struct table **table,
	       struct error *error);
void table_free(struct table *table);
DEFINE_CLEANUP(struct table *, table_free)

/* A name, in any case, has an entry for each PMU that counts it. False past the last. */
bool table_find(const struct table *table, const char *name, size_t index,
		struct table_entry *entry);

/* Gives each name in lower case. A negative result ends the listing, and is its result. */
int table_each(const struct table *table, int (*visit)(void *userdata, const char *name),
	       void *userdata);
