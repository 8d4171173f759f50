/* SPDX-License-Identifier: MIT */
/* Events spelt with the formats of a PMU in sysfs, and its names there or in perf's tables. */
#pragma once

#include "events/draft.h"
#include "events/terms.h"

/* pattern/terms/, on each PMU that the pattern means. EVENT_UNKNOWN if it is no PMU's name. */
int sysfs_event_resolve(struct event_draft *draft, const char *pattern, const struct terms *terms);

/* A name with no PMU, on each that has an event of that name. Any terms amend it. */
int sysfs_event_resolve_name(struct event_draft *draft, const char *name, const struct terms *rest);
