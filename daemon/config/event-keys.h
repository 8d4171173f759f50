/* SPDX-License-Identifier: MIT */
/* From an event's key back to its name, since `cgperfctl run -e` takes either. */
#pragma once

#include "events/lookup.h"

/* Gives `list` with "cycles:u" in place of "cycles_u", and so on. The rest stays as it is. */
int event_keys_spell_out(const char *list, const struct event_sources *sources, char **spelt,
			 struct error *error);
