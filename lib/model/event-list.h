/* SPDX-License-Identifier: MIT */
/* A list of events as it was typed, before anything is known of its names. */
#pragma once

#include "common/util.h"

#define EVENT_SPACES " \t\n\r"
#define EVENT_SEPARATORS "," EVENT_SPACES

/* Of the event that `text` starts with. Between slashes or quotes, nothing ends one. */
size_t event_list_name_length(const char *text);

/*
 * Steps `*list` to the next item, and returns its length, or 0 at the end. An item is an event or a
 * whole group, with its modifiers. Whether it is well formed is for the daemon to say.
 */
size_t event_list_next(const char **list);
