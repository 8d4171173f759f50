/* SPDX-License-Identifier: MIT */
/* One event of a list: which kind of name it is, and what its modifiers do. */
#pragma once

#include "events/draft.h"

/*
 * Fills in the draft's spec from its `event.name`. The modifiers of its group, if it has one, add
 * to its own and join its name. An event outside a group leads.
 */
int event_name_resolve(struct event_draft *draft, const char *group_modifiers, bool leads);
