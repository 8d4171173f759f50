/* SPDX-License-Identifier: MIT */
/* Events that are spelt with the formats and names of a PMU in sysfs. */
#pragma once

#include "events/draft.h"
#include "events/terms.h"

/* pattern/terms/, on each PMU that the pattern means. EVENT_UNKNOWN if it is no PMU's name. */
int sysfs_event_resolve(struct event_draft *draft, const char *pattern, const struct terms *terms);

/* A name alone, on each PMU that has an event of that name. */
int sysfs_event_resolve_name(struct event_draft *draft, const char *name);
