/* SPDX-License-Identifier: MIT */
/* The events of waiting. They are no perf events: the bpf engine measures them itself. */
#pragma once

#include "events/draft.h"

/* Fills in the draft if that is the name of one, and then returns true. */
bool wait_event_resolve(struct event_draft *draft, const char *name);

/* Lists them, each with what it counts as the detail. */
int wait_event_each(name_visitor visit, void *userdata);

/*
 * They are among the default events, which a config may add to. So they give way to any other
 * event that has their key, or that needs their room among the EVENTS_MAX.
 */
void wait_events_give_way(struct event_specs *specs);
