/* SPDX-License-Identifier: MIT */
/* The names of containers and pods, by the id that their cgroups' paths have. */
#pragma once

#include "common/bytes.h"
#include "common/hash.h"
#include "labels/labels.h"

/* Past this many, those that were needed least lately make way. */
#define NAMED_IDS_MAX 65536

struct named_id {
	struct labels *names;
	uint64_t serial;		/* the table's, when it got these names */
	uint64_t needed_seq, needed_ns; /* when a cgroup was last known to have the id */
	uint64_t first_seq;		/* when it was first named */
	struct named_id *prev, *next;
	UT_hash_handle hh;
	char id[];
};

/* Start from zeros. */
struct name_table {
	struct named_id *by_id;
	struct named_id *by_need; /* the longest unneeded first */
	uint64_t serial;	  /* rises with each change of names */

	size_t bytes;
	bool keeps_all;			   /* past NAMED_IDS_MAX too: its owner limits `bytes` */
	const struct name_table *fallback; /* asked for the ids that this one lacks; or NULL */
};

/* Returns the bytes that it has grown by, or -ENOMEM. They are needed as of that time. */
ssize_t name_table_put(struct name_table *table, const char *id, const struct names *names,
		       uint64_t seq, uint64_t clock_ns);

/* The labels that hold ids. An earlier one's names win. */
#define ID_LABELS 2

/* Fills `found` for a cgroup with these labels, with NULL where an id is absent or unnamed. */
void name_table_find(const struct name_table *table, const struct labels *labels,
		     struct named_id *found[ID_LABELS]);

/* Notes that a cgroup with these labels exists at that time. */
void name_table_need(struct name_table *table, const struct labels *labels, uint64_t seq,
		     uint64_t clock_ns);

/* Forgets those that were last needed before both. */
void name_table_expire(struct name_table *table, uint64_t seq, uint64_t clock_ns);

/*
 * Appends the id and the names of each that was needed at `first_seq` or later, and had been named
 * by `last_seq`. Fails with -ENOMEM.
 */
int name_table_save(const struct name_table *table, uint64_t first_seq, uint64_t last_seq,
		    struct bytes *saved);

/* Puts those of them that are news, as needed at `seq`. Fails with -EBADMSG or -ENOMEM. */
int name_table_load(struct name_table *table, const struct bytes *saved, uint64_t seq);

static inline void name_table_clear_at(struct name_table *table)
{
	name_table_expire(table, UINT64_MAX, UINT64_MAX);
}
