/* SPDX-License-Identifier: MIT */
/*
 * A *sweep* looks at the runtimes' directories, and reports the names that have come and gone since
 * the last one. It lists only the directories that have changed, and reads only such files.
 */
#pragma once

#include "names/sources.h"

struct sweep_client {
	bool (*may_touch)(void *userdata, const char *path); /* as for a place_visitor */
	void (*report)(void *userdata, const struct name_report *report);
	void *userdata;
};

struct sweeper;

/* `root` is borrowed. A sweeper lasts as long as its process. */
struct sweeper *sweeper_new(const char *root, const struct sweep_client *client);

/* Sets all of the summary but `cpu_ns`. */
void sweeper_run(struct sweeper *sweeper, enum sweep_kind kind, struct sweep_summary *summary);
