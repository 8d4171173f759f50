/* SPDX-License-Identifier: MIT */
/*
 * Joins the names that the reader reports to the ids that cgroups have, whichever comes first.
 * No I/O, and no clock.
 */
#pragma once

#include "names/record.h"

/* How long an id waits for its names, and how many can. Past that, the oldest is given up. */
#define NAME_WAIT_NS (60 * NS_PER_S)
#define NAME_WAITING_MAX 16384

/* Start from zeros, but for the first two. */
struct lookup_table {
	/* Is called when a cgroup's id gets names, or other names. */
	void (*publish)(void *userdata, const char *id, const struct names *names);
	void *userdata;

	struct lookup *by_id;
	struct lookup *waiting, *gone; /* the oldest first */
	size_t count, waiting_count;
	uint64_t lookups, failures;
};

void lookups_clear(struct lookup_table *table);

/* A cgroup has this id. `user` is whose slice it lies in, or OWNER_SYSTEM. */
void lookups_ask(struct lookup_table *table, const char *id, uint32_t user, uint64_t now);
bool lookups_has(struct lookup_table *table, const char *id); /* whether it was asked for */

/* Takes a sound REPORT_FOUND or REPORT_GONE. */
void lookups_take(struct lookup_table *table, const struct name_report *report, uint64_t now);

/* Takes all names as gone, since a new reader will report them afresh. */
void lookups_restart(struct lookup_table *table, uint64_t now);

void lookups_give_up(struct lookup_table *table, uint64_t now);

/* Forgets the names whose files went before that time. */
void lookups_expire(struct lookup_table *table, uint64_t before_ns);
