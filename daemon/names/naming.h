/* SPDX-License-Identifier: MIT */
/* The serving thread's side: decides when the reader sweeps, and puts the names in the history. */
#pragma once

#include <systemd/sd-event.h>

#include "helper/helper.h"
#include "history/history.h"

struct naming;

/* It observes `history`, and must be freed before that is. The others accept NULL, for no names. */
int naming_new(sd_event *loop, struct helper *helper, struct history *history,
	       struct naming **naming);
void naming_free(struct naming *naming);
DEFINE_CLEANUP(struct naming *, naming_free)

/* At the start, and after a reload, which may give old cgroups other labels. */
void naming_configure(struct naming *naming, uint64_t interval_ns);

/* For the interval in progress, whose new cgroups the history does not announce. May be NULL. */
void naming_review(struct naming *naming, const struct snapshot *snapshot);

/* An interval has been appended, so every cgroup that there has been is known. */
void naming_tick(struct naming *naming);

void naming_stats(const struct naming *naming, struct stats *stats);
