/* SPDX-License-Identifier: MIT */
/* Intel's topdown-* events are shares of `slots`, and open only in a group that it leads. */
#pragma once

#include "events/spec.h"

/* Regroups and reorders the events to that end, and adds `slots` if they lack it. */
int topdown_arrange(struct event_specs *specs, const struct event_lookup *lookup,
		    struct error *error);
