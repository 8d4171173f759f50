/* SPDX-License-Identifier: MIT */
/* Tracepoints, by the ids that tracefs gives them. */
#pragma once

#include "events/draft.h"

/* Finds a readable tracefs below `sysfs`. The message of a failure has the cure. */
int tracefs_find(const char *sysfs, char path[PATH_MAX], struct error *error);

/*
 * Whether it is spelt SYSTEM:NAME, with no capital in SYSTEM. The spelling alone decides, so that
 * a process that may not read tracefs comes to the same events.
 */
bool is_tracepoint_name(const char *name);

int tracepoint_resolve(struct event_draft *draft, const char *name);
int tracepoint_each(const char *tracefs, name_visitor visit, void *userdata);
