/* SPDX-License-Identifier: MIT */
/* The names that mean the same on every machine, and raw codes. */
#pragma once

#include "events/draft.h"

/* Sets the type and config for a hardware, software or cache name, or for rNNNN. */
bool generic_event_encode(const char *name, struct perf_event_attr *attr);

/* cache-misses is one name for unlike things, so its note says which. */
void generic_event_annotate(struct event_draft *draft);

/* Lists the events of one PERF_TYPE_*, each by its usual name with any alias as the detail. */
int generic_event_each(uint32_t type, name_visitor visit, void *userdata);
